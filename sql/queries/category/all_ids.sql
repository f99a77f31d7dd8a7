(SELECT catgroup_id AS id FROM catgroup UNION ALL SELECT catgroup_id FROM tidelta.pushed_category)
