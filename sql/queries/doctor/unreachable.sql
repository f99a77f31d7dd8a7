-- The live categories that no catalog leads to, for the store with path $1 and catalogs $2.
WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT count(*) OVER (), coalesce(category.identifier, category.catgroup_id::text)
FROM {{template "shared/categories"}} category
WHERE category.catgroup_id IN (TABLE live_category EXCEPT SELECT catgroup_id FROM reachable)
ORDER BY 2 LIMIT 5
