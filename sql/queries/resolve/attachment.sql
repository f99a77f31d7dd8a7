{{template "resolve/attached_entries"}} AND atchtgt_id = ANY ($1::bigint[])
