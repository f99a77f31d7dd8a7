SELECT 'attribute', 'build', attr_id FROM attr WHERE $1::bigint[] IS NOT NULL
