-- The batch's own links are found by ANY, which walks an index once where a join descends it for each id.
WITH RECURSIVE up AS (
    SELECT * FROM {{template "links/current"}} link WHERE child = ANY($1::bigint[]) AND kind IN ('i', 'c', 'p')
), down AS (
    SELECT * FROM {{template "links/current"}} link WHERE parent = ANY($1::bigint[]) AND kind IN ('i', 'c', 'a')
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
