SELECT catgroup_id, member_id, coalesce(identifier, ''), deleted, owners
FROM {{template "shared/categories"}} category
WHERE catgroup_id = ANY($1::bigint[])
