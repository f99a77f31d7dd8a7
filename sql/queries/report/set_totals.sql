UPDATE tidelta.run SET totals = $2 WHERE id = $1 AND totals IS NULL AND ended_at IS NULL
