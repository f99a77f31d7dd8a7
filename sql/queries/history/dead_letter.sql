SELECT reason FROM tidelta.dead_letter WHERE kind = $1 AND source_id = $2
