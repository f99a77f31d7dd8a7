UPDATE tidelta.run SET settings = $2 WHERE id = $1 AND settings IS NULL AND ended_at IS NULL
