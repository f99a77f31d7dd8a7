SELECT DISTINCT id FROM {{template "catalog/all_ids"}} known WHERE id = ANY($1::bigint[]) ORDER BY id
