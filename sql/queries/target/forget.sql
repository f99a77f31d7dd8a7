DELETE FROM tidelta.target WHERE (name, kind, store_id) = ($1, $2, $3)
