-- name: index_uuids
SELECT uuid FROM tidelta.target WHERE uuid <> '' AND state IN ('incoming', 'serving')

-- name: lock
SELECT id FROM tidelta.installation FOR UPDATE

-- name: move
-- Records the engine cluster $2 and the Kafka cluster $3, if no clusters are recorded yet or $4 allows a move. Does nothing
-- while a running instance other than $1 uses different clusters.
UPDATE tidelta.installation SET engine_cluster = $2, kafka_cluster = $3
WHERE (engine_cluster = '' OR $4) AND NOT EXISTS (
    SELECT FROM tidelta.instance
    WHERE instance.id <> $1 AND {{template "instance/is_alive"}}
      AND instance.engine_cluster <> '' AND (instance.engine_cluster, instance.kafka_cluster) <> ($2, $3))
RETURNING id

-- name: optional_parts
SELECT optional_parts FROM tidelta.installation

-- name: set_optional_parts
UPDATE tidelta.installation SET optional_parts = $1

-- name: pause
UPDATE tidelta.installation SET paused_at = CASE WHEN $1 THEN coalesce(paused_at, clock_timestamp()) END

-- name: read
-- This query must work before a migration too, so the newer columns are read through to_jsonb.
SELECT id, env, paused_at, stamp, (SELECT version FROM tidelta.schema_version) AS schema_version,
       coalesce((to_jsonb(installation) ->> 'event_format')::integer, 1) AS event_format,
       coalesce(to_jsonb(installation) ->> 'engine_cluster', '') AS engine_cluster,
       coalesce(to_jsonb(installation) ->> 'kafka_cluster', '') AS kafka_cluster
FROM tidelta.installation

-- name: record_topics
WITH present (name, id) AS (
    SELECT * FROM jsonb_each_text($1)
), recreated AS (
    UPDATE tidelta.topic SET id = present.id, since = clock_timestamp(), recreated = true FROM present
    WHERE topic.name = present.name AND topic.id <> present.id
)
INSERT INTO tidelta.topic (name, id) SELECT * FROM present ON CONFLICT DO NOTHING

-- name: stamp
-- Raises the stamp to $1 and to the last ticket, if either is higher.
UPDATE tidelta.installation SET stamp = greatest($1, (SELECT last_value FROM tidelta.ticket))
WHERE stamp < greatest($1, (SELECT last_value FROM tidelta.ticket))
RETURNING stamp

-- name: topic_ids
SELECT id FROM tidelta.topic

-- name: topics
SELECT name, id, since, recreated FROM tidelta.topic
