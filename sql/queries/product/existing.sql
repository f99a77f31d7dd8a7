SELECT DISTINCT id FROM {{template "product/all_ids"}} known WHERE id = ANY($1::bigint[]) ORDER BY id
