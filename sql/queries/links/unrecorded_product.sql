WITH RECURSIVE up AS (
    SELECT link.* FROM unnest($1::bigint[]) AS id, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = id AND kind IN ('i', 'c', 'p') OFFSET 0) link
), down AS (
    SELECT link.* FROM unnest($1::bigint[]) AS id, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE parent = id AND kind IN ('i', 'c', 'a') OFFSET 0) link
), used AS (
    SELECT * FROM up
    UNION ALL SELECT * FROM down
    -- Where its product is placed.
    UNION ALL SELECT link.* FROM (SELECT DISTINCT parent AS id FROM up WHERE kind = 'i') product, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = id AND kind = 'p' OFFSET 0) link
    -- The items that price its components.
    UNION ALL SELECT link.* FROM (SELECT DISTINCT child AS id FROM down WHERE kind = 'c') component, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE parent = id AND kind = 'i' OFFSET 0) link
), above (id) AS (
    SELECT parent FROM used WHERE kind = 'p'
)
{{template "links/unrecorded"}}
