WITH descriptions AS (DELETE FROM tidelta.pushed_description WHERE catgroup_id = ANY($1::bigint[]))
DELETE FROM tidelta.pushed_parent WHERE catgroup_id = ANY($1::bigint[])
