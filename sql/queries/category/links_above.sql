-- The links that lead down to the categories $1, in any catalog. A top category's has no parent.
WITH RECURSIVE above(id) AS (
    SELECT unnest($1::bigint[])
    UNION -- ends on a cycle, and meets a category once however many paths it has
    SELECT unnest(ARRAY(
        SELECT catgroup_id_parent FROM {{template "shared/category_links"}} link WHERE catgroup_id_child = above.id))
    FROM above
)
SELECT catalog_id, catgroup_id_child, catgroup_id_parent, min(sequence) -- a link can be pushed twice
FROM (SELECT catalog_id, catgroup_id_child, catgroup_id_parent, sequence
      FROM {{template "shared/category_links"}} link
      WHERE catgroup_id_child = ANY(ARRAY(TABLE above))
      UNION ALL
      SELECT catalog_id, catgroup_id, NULL, sequence
      FROM {{template "shared/category_tops"}} top
      WHERE catgroup_id = ANY(ARRAY(TABLE above))) link
GROUP BY 1, 2, 3
ORDER BY 4, 3
