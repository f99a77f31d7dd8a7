-- name: all
SELECT catgroup_id AS id, identifier AS name FROM {{template "shared/categories"}} category

-- name: categories
SELECT catgroup_id AS id, member_id AS member, coalesce(identifier, '') AS identifier, deleted, owners
FROM {{template "shared/categories"}} category
WHERE catgroup_id = ANY($1::bigint[])

-- name: count
WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT count(*) AS documents, count(DISTINCT catgroup_id) AS sources FROM reachable

-- name: descriptions
SELECT catgroup_id AS of, {{template "shared/description_columns"}}
FROM catgrpdesc
WHERE catgroup_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
UNION ALL
SELECT catgroup_id, {{template "shared/description_columns"}}
FROM tidelta.pushed_description pushed
WHERE catgroup_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
  AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id)

-- name: facet_overrides
SELECT facet_id AS facet, catgroup_id AS category, storeent_id AS store, sequence, displayable <> 0 AS displayable
FROM facetcatgrp WHERE catgroup_id = ANY($1::bigint[] || 0::bigint)

-- name: facet_uses
-- The attributes of the entries placed in the categories $1, with each entry's owner. The result is small however many
-- entries there are. OFFSET 0 stops the planner from reordering the joins.
SELECT DISTINCT placement.catalog_id AS catalog, placement.catgroup_id AS category, assignment.attr_id AS attribute, entry.owner
FROM catgpenrel placement,
     LATERAL (SELECT catentry.catentry_id, storecent.storeent_id AS owner
              FROM catentry LEFT JOIN storecent USING (catentry_id)
              WHERE catentry.catentry_id = placement.catentry_id AND catentry.markfordelete = 0 OFFSET 0) entry,
     LATERAL (SELECT attr_id FROM catentryattr WHERE catentry_id = entry.catentry_id OFFSET 0) assignment
WHERE placement.catgroup_id = ANY($1::bigint[])

-- name: links_above
-- The links that lead down to the categories $1, in any catalog. A top category has a link with no parent.
WITH RECURSIVE above(id) AS (
    SELECT unnest($1::bigint[])
    UNION -- UNION drops repeats, so a cycle ends and each category is visited once
    SELECT unnest(ARRAY(
        SELECT catgroup_id_parent FROM {{template "shared/category_links"}} link WHERE catgroup_id_child = above.id))
    FROM above
)
SELECT catalog_id AS catalog, catgroup_id_child AS child, catgroup_id_parent AS parent, min(sequence) AS sequence -- min merges duplicate links of a pushed category
FROM (SELECT catalog_id, catgroup_id_child, catgroup_id_parent, sequence
      FROM {{template "shared/category_links"}} link
      WHERE catgroup_id_child = ANY(ARRAY(TABLE above))
      UNION ALL
      SELECT catalog_id, catgroup_id, NULL, sequence
      FROM {{template "shared/category_tops"}} top
      WHERE catgroup_id = ANY(ARRAY(TABLE above))) link
GROUP BY 1, 2, 3
ORDER BY 4, 3

-- name: links_below
SELECT catalog_id AS catalog, catgroup_id_child AS child, catgroup_id_parent AS parent, min(sequence) AS sequence -- min merges duplicate links of a pushed category
FROM {{template "shared/category_links"}} link
WHERE catgroup_id_parent = ANY($1::bigint[])
GROUP BY 1, 2, 3
ORDER BY 4, 2

-- name: known
-- The categories that have one of the ids $1 or of the identifiers $2.
SELECT catgroup_id AS id, member_id AS member, coalesce(identifier, '') AS identifier, deleted, owners, NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = category.catgroup_id) AS pushed
FROM {{template "shared/categories"}} category
WHERE catgroup_id = ANY($1::bigint[]) OR identifier = ANY($2::text[])
