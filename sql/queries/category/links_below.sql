SELECT catalog_id, catgroup_id_child, catgroup_id_parent, min(sequence) -- a link can be pushed twice
FROM {{template "shared/category_links"}} link
WHERE catgroup_id_parent = ANY($1::bigint[])
GROUP BY 1, 2, 3
ORDER BY 4, 2
