-- part: changed
changed (id, place) AS (SELECT * FROM unnest($1::bigint[]) WITH ORDINALITY)

-- part: once_each
-- Each id of `reached` once, under the first of the changed ids that leads to it.
SELECT ($1::bigint[])[place] AS from, array_agg(id ORDER BY id) AS ids
FROM (SELECT id, min(place) AS place FROM reached GROUP BY id) first
GROUP BY place ORDER BY place

-- name: assets_of_entries
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "asset/of_changed"}}) asset
)
{{template "dependents/once_each"}}

-- name: associates_of_entries
-- The entries that list it among their associations.
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind = 'a' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: carriers_of_attributes
WITH {{template "dependents/changed"}}, carrier (id, place) AS (
    SELECT catentry_id, min(changed.place) FROM changed JOIN catentryattr ON attr_id = changed.id GROUP BY catentry_id
), reached AS (
    SELECT * FROM carrier
    UNION ALL SELECT parent, place FROM carrier, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = carrier.id AND kind = 'i' OFFSET 0) link
    UNION ALL SELECT child, place FROM carrier, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = carrier.id AND kind = 'i' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: categories_of_entries
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind = 'p' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: children_of_categories
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT child, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind = 'h' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: components_of_entries
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT child, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind = 'c' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: entries_of_categories
WITH {{template "dependents/changed"}}, placed (id, place) AS (
    SELECT child, min(place) FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind = 'p' OFFSET 0) link
    GROUP BY child
), with_items AS (
    SELECT * FROM placed
    UNION SELECT child, place FROM placed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = placed.id AND kind = 'i' OFFSET 0) link
), reached AS (
    SELECT * FROM with_items
    -- Whatever lists an item says where that is placed.
    UNION ALL SELECT parent, place FROM with_items, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = with_items.id AND kind = 'i' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: parents_of_categories
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind = 'h' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: relatives_of_entries
WITH {{template "dependents/changed"}}, up AS (
    -- Its product and variant, and its containers.
    SELECT parent AS id, place, kind FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind IN ('i', 'c') OFFSET 0) link
), down AS (
    -- Its variants, items and components.
    SELECT child AS id, changed.id AS origin, place, kind FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind IN ('i', 'c') OFFSET 0) link
), sharing AS (
    -- The other parents of its items, since an item with no description is shown if its product is published.
    SELECT parent AS id, place FROM (SELECT DISTINCT * FROM down WHERE kind = 'i') item, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = item.id AND kind = 'i' OFFSET 0) link
    WHERE parent <> origin
), holders AS (
    SELECT id, min(place) AS place FROM (SELECT id, place FROM up WHERE kind = 'i' UNION ALL TABLE sharing) holder GROUP BY id
), reached AS (
    SELECT id, place FROM up
    UNION ALL SELECT id, place FROM down
    UNION ALL TABLE sharing
    -- The containers of those products and variants, whose price and stock it may set.
    UNION ALL SELECT parent, place FROM holders, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = holders.id AND kind = 'c' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: unread_assets_of_entries
-- An outcome announced under a later claim than $2 does not count, as a `wait` could end before it shows.
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "asset/of_changed"}}) asset
    WHERE NOT EXISTS (
        SELECT FROM tidelta.attachment outcome
        WHERE outcome.asset_id = asset.asset_id AND announced_under <= $2
          AND (outcome.directory, outcome.path, outcome.mime, outcome.updated) = (asset.directory, asset.path, asset.mime, asset.updated))
)
{{template "dependents/once_each"}}
