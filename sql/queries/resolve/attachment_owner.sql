{{template "resolve/attached_entries"}} AND atchobjtyp_id = ANY ($1::bigint[])
