SELECT id, coalesce(CASE $1
    WHEN 'product' THEN (SELECT partnumber FROM catentry WHERE catentry_id = id)
    WHEN 'category' THEN (SELECT identifier FROM catgroup WHERE catgroup_id = id)
    WHEN 'attribute' THEN (SELECT identifier FROM attr WHERE attr_id = id)
    WHEN 'catalog' THEN (SELECT identifier FROM catalog WHERE catalog_id = id)
END, '')
FROM unnest($2::bigint[]) AS id ORDER BY id
