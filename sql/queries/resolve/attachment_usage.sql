{{template "resolve/attached_entries"}} AND atchrlus_id = ANY ($1::bigint[])
