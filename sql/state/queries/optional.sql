-- name: read
SELECT optional_parts FROM tidelta.installation

-- name: record
UPDATE tidelta.installation SET optional_parts = $1
