{{template "resolve/attached_entries"}} AND atchtgt_id IN (SELECT atchtgt_id FROM atchast WHERE atchast_id = ANY ($1::bigint[]))
