-- part: current
-- The links that the shop has today, with the columns of tidelta.link. The kinds are i for an item or a variant, c for a
-- component, a for an association, p for a placement and h for the category hierarchy.
(SELECT catentry_id_parent AS parent, catentry_id_child AS child,
        CASE WHEN catreltype_id::text LIKE '%COMPONENT' THEN 'c' ELSE 'i' END::"char" AS kind FROM catentrel
 UNION ALL SELECT catentry_id_from, catentry_id_to, 'a'::"char" FROM massoccece
 UNION ALL SELECT catgroup_id, catentry_id, 'p'::"char" FROM catgpenrel
 UNION ALL SELECT catgroup_id_parent, catgroup_id_child, 'h'::"char" FROM {{template "shared/category_links"}} hierarchy)

-- part: known
-- The links that the shop has today, and the recorded links, which the shop may have deleted.
({{template "links/current"}} UNION ALL SELECT parent, child, kind FROM tidelta.link)

-- part: unrecorded
-- Returns the links that tidelta.link lacks, among the links in `used` and all links above the categories in `above`. OFFSET
-- 0, here and elsewhere, keeps a lookup on its index whatever the statistics say.
, ancestry (parent, child) AS (
    SELECT id, NULL::bigint FROM above
    UNION
    SELECT link.parent, link.child FROM ancestry, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = ancestry.parent AND kind = 'h' OFFSET 0) link
)
SELECT parent, child, kind::text
FROM (SELECT * FROM used UNION SELECT parent, child, 'h' FROM ancestry WHERE child IS NOT NULL) needed
WHERE NOT EXISTS (SELECT FROM tidelta.link
                  WHERE (link.parent, link.kind, link.child) = (needed.parent, needed.kind, needed.child) OFFSET 0)

-- name: drop
-- Deletes links and reports the ids at both ends, since a later change could not find its dependents by a deleted link.
WITH dropped AS (
    DELETE FROM tidelta.link USING unnest($1::bigint[], $2::bigint[], $3::text[]) AS gone (parent, child, kind)
    WHERE (link.parent, link.kind, link.child) = (gone.parent, gone.kind::"char", gone.child)
    RETURNING link.*
), ends (subject, action, key) AS (
    SELECT CASE kind WHEN 'h' THEN 'category' ELSE 'product' END, 'U', child FROM dropped WHERE kind IN ('h', 'p', 'i', 'c', 'a')
    UNION SELECT 'category', 'build', parent FROM dropped WHERE kind IN ('h', 'p')
    UNION SELECT 'product', 'U', parent FROM dropped WHERE kind IN ('i', 'c', 'a')
    UNION {{template "url/ends_of_dropped"}}
)
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT subject, array_agg(key), action, 'repair' FROM ends GROUP BY subject, action, key >> 10

-- name: page
SELECT parent, child, kind::text,
       NOT EXISTS (SELECT FROM ({{template "links/current"}} UNION ALL {{template "url/current_links"}}) shop
                   WHERE (shop.parent, shop.child, shop.kind) = (link.parent, link.child, link.kind) OFFSET 0) AS vanished
FROM tidelta.link
WHERE (parent, kind, child) > ($1, $3::text::"char", $2)
ORDER BY parent, link.kind, child LIMIT $4

-- name: record
-- Rows are inserted in key order, so that two batches cannot deadlock.
INSERT INTO tidelta.link (parent, child, kind)
SELECT parent, child, kind::"char" FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS link (parent, child, kind)
ORDER BY 1, 3, 2
ON CONFLICT DO NOTHING

-- name: set_alarms
INSERT INTO tidelta.alarm (rings_at, subject, key) SELECT * FROM unnest($1::timestamptz[], $2::text[], $3::bigint[]) ORDER BY 1, 2, 3 ON CONFLICT DO NOTHING

-- name: unrecorded_category
WITH RECURSIVE above (id) AS (
    SELECT unnest($1::bigint[])
), used AS (
    SELECT link.* FROM above, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE parent = id AND kind IN ('h', 'p') OFFSET 0) link
)
{{template "links/unrecorded"}}

-- name: unrecorded_product
-- The batch's own links are found by ANY, which walks an index once where a join descends it for each id.
WITH RECURSIVE up AS (
    SELECT * FROM {{template "links/current"}} link WHERE child = ANY($1::bigint[]) AND kind IN ('i', 'c', 'p')
), down AS (
    SELECT * FROM {{template "links/current"}} link WHERE parent = ANY($1::bigint[]) AND kind IN ('i', 'c', 'a')
), component_items AS (
    -- The items of a component give that component its price and stock.
    SELECT link.* FROM (SELECT DISTINCT child AS id FROM down WHERE kind = 'c') component, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE parent = id AND kind = 'i' OFFSET 0) link
), other_items (id) AS (
    SELECT child FROM down WHERE kind = 'i' UNION SELECT child FROM component_items EXCEPT SELECT unnest($1::bigint[])
), of_other_items AS (
    -- An item's product may decide whether the item is shown. The items' placements are read too.
    SELECT link.* FROM other_items, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = id AND kind IN ('i', 'p') OFFSET 0) link
), used AS (
    SELECT * FROM up
    UNION ALL SELECT * FROM down
    UNION ALL SELECT * FROM component_items
    UNION ALL SELECT * FROM of_other_items
    -- The placements of the entries' products, and of the other items' products.
    UNION ALL SELECT link.* FROM (SELECT parent AS id FROM up WHERE kind = 'i' UNION SELECT parent FROM of_other_items WHERE kind = 'i') product, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = id AND kind = 'p' OFFSET 0) link
), above (id) AS (
    SELECT parent FROM used WHERE kind = 'p'
)
{{template "links/unrecorded"}}

-- name: unset_alarms
SELECT DISTINCT edge.at AS rings_at, 'product' AS subject, catentry_id AS id
FROM offer, unnest(ARRAY[{{template "time/instant" "startdate"}}, {{template "time/instant" "enddate"}}]) AS edge (at)
WHERE catentry_id = ANY ($1::bigint[]) AND (startdate IS NOT NULL OR enddate IS NOT NULL) AND published = 1
  -- Shops write "never" as the year 9999.
  AND edge.at > $2 AND edge.at < '3000-01-01'
  AND NOT EXISTS (SELECT FROM tidelta.alarm WHERE (rings_at, subject, key) = (edge.at, 'product', catentry_id) OFFSET 0)
