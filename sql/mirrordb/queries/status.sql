-- name: due
SELECT waits.asked AS wait_asked, waits.answered AS wait_answered, refreshes.asked AS refresh_asked, refreshes.answered AS refresh_answered,
       (SELECT coalesce(min(id), 0) FROM tidelta.mirror_wanted) AS first_wanted,
       (SELECT coalesce(max(id), 0) FROM tidelta.mirror_wanted) AS last_wanted
FROM tidelta.barrier waits, tidelta.barrier refreshes
WHERE waits.role = 'mirror' AND refreshes.role = 'refresh'

-- name: wanted
-- Lists the keys that the connector must resend, for the table that has waited longest. With over $1 keys, or a NULL key,
-- the list is NULL, which means the whole table.
WITH oldest AS (SELECT of FROM tidelta.mirror_wanted ORDER BY id LIMIT 1)
SELECT of AS table, max(id) AS through,
       CASE WHEN count(DISTINCT key) <= $1 AND count(key) = count(*) THEN array_agg(DISTINCT key) END AS keys
FROM tidelta.mirror_wanted JOIN oldest USING (of)
GROUP BY of

-- name: fetched
DELETE FROM tidelta.mirror_wanted WHERE of = $1 AND id <= $2

-- name: save_health
UPDATE tidelta.mirror_health SET health = $1

-- name: read
SELECT progress, health, clock_timestamp() AS now, asked > answered AS refresh_asked
FROM tidelta.mirror, tidelta.mirror_health, tidelta.barrier
WHERE role = 'refresh' AND to_regclass('tidelta.mirror_definition') IS NOT NULL
