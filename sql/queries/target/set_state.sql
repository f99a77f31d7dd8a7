UPDATE tidelta.target SET state = $4 WHERE (name, kind, store_id) = ($1, $2, $3)
