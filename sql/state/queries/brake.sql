-- name: holds
SELECT store_id AS store, harm, since FROM tidelta.brake ORDER BY store_id

-- name: hold
-- Returns whether the store was held already.
WITH raised AS (
    INSERT INTO tidelta.brake (store_id, harm) VALUES ($1, $2) ON CONFLICT (store_id) DO UPDATE SET harm = excluded.harm
)
SELECT EXISTS (SELECT FROM tidelta.brake WHERE store_id = $1)

-- name: withhold
-- Returns whether the store is still held. The lock keeps a release from missing these ids.
WITH hold AS (
    SELECT store_id FROM tidelta.brake WHERE store_id = $1 FOR KEY SHARE
), kept AS (
    INSERT INTO tidelta.withheld (store_id, kind, source_id)
    SELECT store_id, $2, id FROM hold, unnest($3::bigint[]) AS id ORDER BY id
    ON CONFLICT DO NOTHING
)
SELECT EXISTS (SELECT FROM hold)

-- name: count_withheld
SELECT count(*) FROM tidelta.withheld

-- name: withheld_among
SELECT DISTINCT source_id FROM tidelta.withheld
WHERE store_id = ANY (ARRAY(SELECT store_id FROM tidelta.brake)) AND kind = $1 AND source_id = ANY ($2::bigint[])

-- name: awaits_release
SELECT EXISTS (
    SELECT FROM tidelta.brake JOIN tidelta.withheld USING (store_id)
    WHERE kind = $1 AND source_id = $2 AND NOT EXISTS (
        SELECT FROM tidelta.target JOIN tidelta.ledger USING (ledger_key)
        WHERE (target.store_id, target.kind, ledger.source_id) = (brake.store_id, $1, $2) AND target.state = 'serving' AND ledger.confirmed))

-- name: end_hold
WITH ended AS (DELETE FROM tidelta.brake WHERE store_id = $1 RETURNING store_id)
UPDATE tidelta.installation SET brake_released_at = clock_timestamp() FROM ended

-- name: report_withheld
-- The action is 'build' because the dependents of these ids have been reported already.
WITH released AS (DELETE FROM tidelta.withheld WHERE store_id = $1 RETURNING kind, source_id)
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT kind, array_agg(source_id), 'build', 'brake' FROM released GROUP BY kind, source_id >> 10

-- name: standing
SELECT ARRAY(SELECT harm FROM tidelta.brake ORDER BY store_id) AS holds, brake_released_at AS released_at FROM tidelta.installation

-- name: forced
SELECT EXISTS (SELECT FROM tidelta.run WHERE ended_at IS NULL AND force AND (stores IS NULL OR $1::bigint = ANY (stores)))
