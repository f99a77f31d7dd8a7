-- For WITH RECURSIVE: the reachable categories of the store with path $1 and catalogs $2.
live_category AS MATERIALIZED (
    SELECT catgroup_id FROM {{template "shared/categories"}} category
    WHERE NOT deleted AND (owners = '{}' OR owners::bigint[] && $1::bigint[])
), reachable AS (
    SELECT catalog_id, catgroup_id
    FROM {{template "shared/category_tops"}} top JOIN live_category USING (catgroup_id)
    WHERE catalog_id = ANY($2::bigint[])
    UNION
    SELECT link.catalog_id, link.catgroup_id_child
    FROM reachable
    JOIN {{template "shared/category_links"}} link
      ON (link.catalog_id, link.catgroup_id_parent) = (reachable.catalog_id, reachable.catgroup_id)
    JOIN live_category ON live_category.catgroup_id = link.catgroup_id_child
)
