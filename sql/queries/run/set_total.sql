UPDATE tidelta.run SET total = $2 WHERE id = $1
