SELECT DISTINCT id FROM {{template "store/all_ids"}} known WHERE id = ANY($1::bigint[]) ORDER BY id
