SELECT source_id FROM tidelta.dead_letter WHERE kind = $1 AND source_id = ANY ($2::bigint[])
