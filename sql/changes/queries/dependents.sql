-- part: changed
changed (id, place) AS (SELECT * FROM unnest($1::bigint[]) WITH ORDINALITY)

-- part: above
-- Selects the links of the given kinds whose child is a changed id, with that id's place in $1. ANY walks each index once,
-- where a join would descend the index for each id. The jsonb object finds a place by binary search.
(SELECT parent, child, kind, ((SELECT jsonb_object_agg(id, place) FROM changed) -> child::text)::bigint AS place
 FROM {{template "links/known"}} link WHERE child = ANY ($1::bigint[]) AND kind IN ({{.}}))

-- part: below
-- Selects the links of the given kinds whose parent is a changed id, with that id's place in $1.
(SELECT parent, child, kind, ((SELECT jsonb_object_agg(id, place) FROM changed) -> parent::text)::bigint AS place
 FROM {{template "links/known"}} link WHERE parent = ANY ($1::bigint[]) AND kind IN ({{.}}))

-- part: once_each
-- Returns each id in `reached` once, under the first changed id that leads to it.
SELECT ($1::bigint[])[place] AS from, array_agg(id ORDER BY id) AS ids
FROM (SELECT id, min(place) AS place FROM reached GROUP BY id) first
GROUP BY place ORDER BY place

-- name: assets_of_entries
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "asset/of_changed"}}) asset
)
{{template "dependents/once_each"}}

-- name: associates_of_entries
-- Finds the entries that have an association to a changed entry.
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM {{template "dependents/above" "'a'"}} link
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
    SELECT parent, place FROM {{template "dependents/above" "'p'"}} link
)
{{template "dependents/once_each"}}

-- name: children_of_categories
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT child, place FROM {{template "dependents/below" "'h'"}} link
)
{{template "dependents/once_each"}}

-- name: components_of_entries
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT child, place FROM {{template "dependents/below" "'c'"}} link
)
{{template "dependents/once_each"}}

-- name: entries_of_categories
WITH {{template "dependents/changed"}}, placed (id, place) AS (
    SELECT child, min(place) FROM {{template "dependents/below" "'p'"}} link
    GROUP BY child
), with_items AS (
    SELECT * FROM placed
    UNION SELECT child, place FROM placed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = placed.id AND kind = 'i' OFFSET 0) link
), reached AS (
    SELECT * FROM with_items
    -- The documents of an item's product and variant show the item's categories.
    UNION ALL SELECT parent, place FROM with_items, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = with_items.id AND kind = 'i' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: parents_of_categories
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM {{template "dependents/above" "'h'"}} link
)
{{template "dependents/once_each"}}

-- name: relatives_of_entries
WITH {{template "dependents/changed"}}, up AS (
    -- The changed entry's product, variant and containers.
    SELECT parent AS id, min(place) AS place, kind FROM {{template "dependents/above" "'i', 'c'"}} link GROUP BY parent, kind
), down AS (
    -- The changed entry's variants, items and components.
    SELECT DISTINCT child AS id, parent AS origin, place, kind FROM {{template "dependents/below" "'i', 'c'"}} link
), sharing AS (
    -- The other parents of the entry's items, since an item with no description is shown if its product is published.
    SELECT parent AS id, place FROM (SELECT * FROM down WHERE kind = 'i') item, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = item.id AND kind = 'i' OFFSET 0) link
    WHERE parent <> origin
), parents AS (
    SELECT id, min(place) AS place FROM (SELECT id, place FROM up WHERE kind = 'i' UNION ALL TABLE sharing) found GROUP BY id
), reached AS (
    SELECT id, place FROM up
    UNION ALL SELECT id, place FROM down
    UNION ALL TABLE sharing
    -- The containers of the entry's products and variants, since the entry may set a container's price and stock.
    UNION ALL SELECT parent, place FROM parents, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = parents.id AND kind = 'c' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- name: unread_assets_of_entries
-- Finds the entries' attachments whose current version has not been read. A result counts only if its event was taken by
-- the time $2, because a `wait` could end before a later event is indexed.
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "asset/of_changed"}}) asset
    WHERE NOT EXISTS (
        SELECT FROM tidelta.attachment outcome
        WHERE outcome.asset_id = asset.asset_id AND announced_under <= $2
          AND (outcome.directory, outcome.path, outcome.mime, outcome.updated) = (asset.directory, asset.path, asset.mime, asset.updated))
)
{{template "dependents/once_each"}}
