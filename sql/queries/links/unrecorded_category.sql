WITH RECURSIVE above (id) AS (
    SELECT unnest($1::bigint[])
), used AS (
    SELECT link.* FROM above, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE parent = id AND kind IN ('h', 'p') OFFSET 0) link
)
{{template "links/unrecorded"}}
