WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT catalog_id, catgroup_id FROM reachable
WHERE (catalog_id, catgroup_id) IN (SELECT catalog_id, catgroup_id FROM catgpenrel)
ORDER BY catalog_id, catgroup_id
