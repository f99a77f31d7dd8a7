SELECT 'attribute', 'build', attr_id FROM attrval WHERE attrval_id = ANY ($1::bigint[])
UNION
SELECT 'product', 'U', catentry_id FROM catentryattr WHERE attrval_id = ANY ($1::bigint[])
