-- part: report
-- Reports the rows of `released` again. Their changes have been widened already.
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT kind, array_agg(DISTINCT source_id), 'build', 'brake' FROM released GROUP BY kind, source_id >> 10

-- name: list
SELECT store_id AS store, harm, since, deferred_at, clock_timestamp() AS now FROM tidelta.brake ORDER BY store_id

-- name: count
SELECT count(*) FROM tidelta.deferred WHERE state = 'deferred'

-- name: held
SELECT store_id FROM tidelta.brake WHERE harm IS NOT NULL

-- name: released
SELECT store_id AS store, source_id AS id, state = 'granted' AS granted FROM tidelta.deferred
WHERE kind = $1 AND source_id = ANY ($2::bigint[]) AND state <> 'deferred'

-- name: is_deferred
SELECT EXISTS (SELECT FROM tidelta.deferred WHERE kind = $1 AND source_id = $2 AND state = 'deferred')

-- name: forced
SELECT EXISTS (SELECT FROM tidelta.run WHERE ended_at IS NULL AND force AND (stores IS NULL OR $1::bigint = ANY (stores)))

-- name: count_newly_deferred
SELECT count(*) FROM (
    SELECT FROM tidelta.deferred
    WHERE store_id = $1 AND kind = $2 AND state = 'deferred' AND since > now() - $3::interval LIMIT $4) newly

-- name: engage
INSERT INTO tidelta.brake (store_id) VALUES ($1) ON CONFLICT (store_id) DO UPDATE SET deferred_at = excluded.deferred_at

-- name: mark
INSERT INTO tidelta.deferred (kind, source_id, store_id, state)
SELECT DISTINCT $2::text, id, $1::bigint, $4::text FROM unnest($3::bigint[]) AS id ORDER BY id
ON CONFLICT (kind, source_id, store_id) DO UPDATE SET state = excluded.state, changed_at = excluded.changed_at

-- name: hold
-- Returns whether the store was held already.
WITH raised AS (
    INSERT INTO tidelta.brake (store_id, harm) VALUES ($1, $2) ON CONFLICT (store_id) DO UPDATE SET harm = excluded.harm
)
SELECT EXISTS (SELECT FROM tidelta.brake WHERE store_id = $1 AND harm IS NOT NULL)

-- name: disengage
DELETE FROM tidelta.brake WHERE store_id = $1

-- name: release
WITH released AS (
    UPDATE tidelta.deferred
    SET state = CASE WHEN changed_at < $2 THEN 'granted' ELSE 'released' END, changed_at = clock_timestamp()
    WHERE store_id = $1 AND state = 'deferred'
    RETURNING kind, source_id
)
{{template "brake/report"}}

-- name: remind
-- An event can be lost with its topic, and `wait` would then wait for its ids for ever.
WITH released AS (
    UPDATE tidelta.deferred SET changed_at = clock_timestamp()
    WHERE state <> 'deferred' AND changed_at < now() - interval '10 minutes'
    RETURNING kind, source_id
)
{{template "brake/report"}}

-- name: forget
DELETE FROM tidelta.deferred WHERE kind = $1 AND source_id = ANY ($2::bigint[]) AND state <> 'deferred' AND changed_at <= $3

-- name: outstanding
SELECT EXISTS (SELECT FROM tidelta.brake WHERE harm IS NOT NULL) AS holds,
       EXISTS (SELECT FROM tidelta.deferred
               WHERE since <= $1
                 AND (state <> 'deferred' OR store_id NOT IN (SELECT store_id FROM tidelta.brake WHERE harm IS NOT NULL))) AS pending
