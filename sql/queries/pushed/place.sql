INSERT INTO tidelta.pushed_parent (catgroup_id, catalog_id, parent_id, sequence) VALUES ($1, $2, $3, $4)
