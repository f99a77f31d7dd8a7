SELECT catentry_id, catalog_id, catgroup_id, sequence
FROM catgpenrel WHERE catentry_id = ANY($1::bigint[])
ORDER BY sequence, catgroup_id
