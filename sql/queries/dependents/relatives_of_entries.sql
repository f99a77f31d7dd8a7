WITH {{template "dependents/changed"}}, up AS (
    -- Its product and variant, its containers, and the entries associated to it.
    SELECT parent AS id, place, kind FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind IN ('i', 'c', 'a') OFFSET 0) link
), reached AS (
    SELECT id, place FROM up
    -- Its variants, items and components.
    UNION ALL SELECT child, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind IN ('i', 'c') OFFSET 0) link
    -- The containers of its product or variant, whose price it may set.
    UNION ALL SELECT parent, place FROM (SELECT id, min(place) AS place FROM up WHERE kind = 'i' GROUP BY id) product, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = product.id AND kind = 'c' OFFSET 0) link
)
{{template "dependents/once_each"}}
