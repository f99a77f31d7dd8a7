SELECT DISTINCT id FROM {{template "attribute/all_ids"}} known WHERE id > $1::bigint ORDER BY id LIMIT $2
