SELECT id, kind, source_id, name, reason, attempts, since, retry_at FROM tidelta.dead_letter ORDER BY id LIMIT $1
