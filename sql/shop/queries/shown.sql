-- Each query lists which of the ids $1 may be visible in the store with the path $2, given the language and its fallbacks in
-- $3. They run when a document cannot be built, so they read no text. If in doubt, they count an id as visible.

-- name: category
SELECT category.catgroup_id AS id, 0::bigint AS catalog, true AS everywhere
FROM {{template "shared/categories"}} category
WHERE category.catgroup_id = ANY($1::bigint[]) AND NOT category.deleted
  AND (category.owners = '{}' OR category.owners::bigint[] && $2::bigint[])
  AND coalesce((SELECT described.published <> 0 FROM catgrpdesc described
                WHERE described.catgroup_id = category.catgroup_id AND described.language_id = ANY($3::bigint[])
                ORDER BY array_position($3::bigint[], described.language_id::bigint) LIMIT 1), true)

-- name: product
WITH family AS (
    SELECT asked.id, asked.id AS member FROM unnest($1::bigint[]) asked (id)
    UNION
    SELECT link.catentry_id_child, link.catentry_id_parent FROM catentrel link
    WHERE link.catentry_id_child = ANY($1::bigint[]) AND btrim(link.catreltype_id) IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')
), live AS (
    SELECT family.id, family.member, coalesce(overridden.published, described.published) AS published
    FROM family
    JOIN catentry entry ON entry.catentry_id = family.member AND entry.markfordelete = 0
    LEFT JOIN LATERAL (
        SELECT own.language_id, own.published <> 0 AS published FROM catentdesc own
        WHERE own.catentry_id = family.member AND own.language_id = ANY($3::bigint[])
        ORDER BY array_position($3::bigint[], own.language_id::bigint) LIMIT 1) described ON true
    LEFT JOIN LATERAL (
        SELECT override.published <> 0 AS published
        FROM catentdescovr override JOIN storecatovrgrp used ON used.catovrgrp_id = override.catovrgrp_id
        WHERE override.catentry_id = family.member AND used.storeent_id = ($2::bigint[])[1] AND override.published IS NOT NULL
          AND override.language_id IN (($3::bigint[])[1], described.language_id)
        ORDER BY override.language_id <> ($3::bigint[])[1], used.sequence, used.catovrgrp_id LIMIT 1) overridden ON true
    WHERE (SELECT coalesce(bool_or(owner.storeent_id = ANY($2::bigint[])), true)
           FROM storecent owner WHERE owner.catentry_id = family.member)
), visible AS (
    -- An item with no description takes its product's published flag.
    SELECT live.id FROM live GROUP BY live.id
    HAVING bool_or(live.member = live.id)
       AND coalesce(bool_or(live.published) FILTER (WHERE live.member = live.id), bool_or(live.published), false)
       AND coalesce(bool_or(live.published) FILTER (WHERE live.member <> live.id), true)
)
SELECT DISTINCT live.id, placement.catalog_id AS catalog, false AS everywhere
FROM visible JOIN live ON live.id = visible.id JOIN catgpenrel placement ON placement.catentry_id = live.member
