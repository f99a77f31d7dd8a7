-- name: alive
-- An instance of the version before may have written its last troubles without their servers.
SELECT id, version, roles, troubles, ARRAY(SELECT coalesce(servers[i], '') FROM generate_subscripts(troubles, 1) i ORDER BY i) AS servers
FROM tidelta.instance WHERE seen_at > now() - interval '15 seconds' ORDER BY id

-- name: beat
WITH expired AS (DELETE FROM tidelta.instance WHERE seen_at < now() - interval '1 hour' AND id <> $1)
INSERT INTO tidelta.instance (id, version, roles, troubles, servers, seen_at) VALUES ($1, $2, $3, $4, $5, now())
ON CONFLICT (id) DO UPDATE SET troubles = excluded.troubles, servers = excluded.servers, seen_at = excluded.seen_at

-- name: leave
DELETE FROM tidelta.instance WHERE id = $1

-- name: lead
-- The server ends a session that stops pinging, so a frozen leader loses its lock.
SELECT pg_try_advisory_lock(1953064037, 3) FROM set_config('idle_session_timeout', '10s', false)
