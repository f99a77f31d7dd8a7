-- The categories that have one of the ids $1 or of the identifiers $2.
SELECT catgroup_id, member_id, coalesce(identifier, ''), deleted, owners, NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = category.catgroup_id)
FROM {{template "shared/categories"}} category
WHERE catgroup_id = ANY($1::bigint[]) OR identifier = ANY($2::text[])
