SELECT catgroup_id, {{template "shared/description_columns"}}
FROM catgrpdesc
WHERE catgroup_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
UNION ALL
SELECT catgroup_id, {{template "shared/description_columns"}}
FROM tidelta.pushed_description pushed
WHERE catgroup_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
  AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id)
