SELECT id, kind, source_id, name, reason, attempts, since, retry_at FROM tidelta.dead_letter WHERE kind = $1 AND source_id = $2
