SELECT id, coalesce(CASE $1
    WHEN 'product' THEN (SELECT partnumber FROM catentry WHERE catentry_id = dead.id)
    WHEN 'category' THEN (SELECT identifier FROM {{template "shared/categories"}} category WHERE catgroup_id = dead.id)
    WHEN 'attribute' THEN (SELECT identifier FROM attr WHERE attr_id = dead.id)
    WHEN 'catalog' THEN (SELECT identifier FROM catalog WHERE catalog_id = dead.id)
END, '')
FROM unnest($2::bigint[]) AS dead (id) ORDER BY id
