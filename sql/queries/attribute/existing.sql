SELECT DISTINCT id FROM {{template "attribute/all_ids"}} known WHERE id = ANY($1::bigint[]) ORDER BY id
