-- name: clear_cycles
-- A cycle's key lists its categories. The cycle is gone if a batch has built one of those categories without finding the cycle.
DELETE FROM tidelta.notice
WHERE topic = 'cycle' AND string_to_array(key, ' ') && $1::bigint[]::text[] AND key <> ALL (coalesce($2::text[], '{}'))

-- name: keep_only
DELETE FROM tidelta.notice WHERE topic = $1 AND key <> ALL (coalesce($2::text[], '{}'))

-- name: list
SELECT topic, key, message, since FROM tidelta.notice ORDER BY topic, key

-- name: raise
WITH reworded AS (UPDATE tidelta.notice SET message = $3 WHERE topic = $1 AND key = $2 AND message <> $3)
INSERT INTO tidelta.notice (topic, key, message) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
