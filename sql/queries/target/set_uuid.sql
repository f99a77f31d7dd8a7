UPDATE tidelta.target SET uuid = $2 WHERE name = $1
