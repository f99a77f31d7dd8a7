UPDATE tidelta.healing SET kind = $1, after_id = $2, checked = $3
