-- part: is_alive
seen_at > now() - interval '15 seconds'

-- name: alive
-- servers is padded to the length of troubles, because a row from before migration 009 has no servers.
SELECT id, version, roles, troubles, ARRAY(SELECT coalesce(servers[i], '') FROM generate_subscripts(troubles, 1) i ORDER BY i) AS servers
FROM tidelta.instance WHERE {{template "instance/is_alive"}} ORDER BY id

-- name: any_alive
SELECT EXISTS (SELECT FROM tidelta.instance WHERE {{template "instance/is_alive"}})

-- name: beat
-- An instance that is not yet running ($8) leaves a row only if it is on the installation's clusters.
WITH expired AS (DELETE FROM tidelta.instance WHERE seen_at < now() - interval '1 hour' AND id <> $1)
INSERT INTO tidelta.instance (id, version, roles, troubles, servers, seen_at, engine_cluster, kafka_cluster)
SELECT $1, $2, $3, $4, $5, now(), $6, $7 FROM tidelta.installation WHERE (engine_cluster, kafka_cluster) = ($6::text, $7::text) OR $8
ON CONFLICT (id) DO UPDATE
SET version = excluded.version, roles = excluded.roles, troubles = excluded.troubles, servers = excluded.servers,
    seen_at = excluded.seen_at, engine_cluster = excluded.engine_cluster, kafka_cluster = excluded.kafka_cluster
RETURNING id

-- name: leave
DELETE FROM tidelta.instance WHERE id = $1

-- name: lead
-- The server ends a session that stops pinging, so a frozen leader loses its lock.
SELECT pg_try_advisory_lock(1953064037, 3) FROM set_config('idle_session_timeout', '10s', false)

-- name: rivals
-- This query must work before a migration too, so the clusters are read through to_jsonb. An empty $2 or $3 matches any cluster.
SELECT now() AS now, max(seen_at) AS last_beat
FROM tidelta.instance, to_jsonb(instance) AS fields
WHERE id <> $1 AND ($4 OR $2::text NOT IN ('', coalesce(fields ->> 'engine_cluster', ''))
                       OR $3::text NOT IN ('', coalesce(fields ->> 'kafka_cluster', '')))
