-- Facets are in no product's document.
SELECT 'attribute', 'build', unnest($1::bigint[])
UNION
SELECT 'category', 'build', catgpenrel.catgroup_id
FROM catentryattr JOIN catgpenrel USING (catentry_id)
WHERE catentryattr.attr_id = ANY ($1::bigint[])
