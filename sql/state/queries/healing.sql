-- name: advance
UPDATE tidelta.healing SET kind = $1, after_id = $2, checked = $3

-- name: count
UPDATE tidelta.healing SET healed = healed + $1

-- name: finish
UPDATE tidelta.healing SET kind = '', passes = passes + 1, passed_at = clock_timestamp()

-- name: read
SELECT kind, after_id AS after, checked, healed, passes, passed_at FROM tidelta.healing
