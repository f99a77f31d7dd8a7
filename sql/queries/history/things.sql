-- The entries and categories that have the name $1 or the id $2. One that is gone is known by its history.
SELECT 'product', catentry_id, partnumber FROM catentry WHERE partnumber = $1 OR catentry_id = $2
UNION ALL
SELECT 'category', catgroup_id, coalesce(identifier, '') FROM {{template "shared/categories"}} category
WHERE identifier = $1 OR catgroup_id = $2
UNION ALL
SELECT DISTINCT kind, $2::bigint, '' FROM tidelta.history
WHERE $2 BETWEEN lowest AND highest AND $2 = ANY (ids)
  AND (kind = 'product' AND NOT EXISTS (SELECT FROM catentry WHERE catentry_id = $2)
       OR kind = 'category' AND NOT EXISTS (SELECT FROM {{template "shared/categories"}} category WHERE catgroup_id = $2))
ORDER BY 1 DESC, 2
