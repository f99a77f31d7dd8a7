-- name: other_subjects
SELECT DISTINCT subject FROM tidelta.outbox WHERE subject <> ALL ($1::text[])

-- name: page
-- Returns the oldest rows that have one of the subjects $5, up to $4 rows and about $3 keys. If $2 is true, the rows are
-- from the transactions $1. Otherwise they are from all other transactions.
SELECT id, subject, array_remove(keys, NULL) AS keys, action, cause, coalesce(changed, '') AS changed,
       xact AS transaction, reported_at, now() AS claimed_at
FROM (SELECT *, sum(cardinality(keys)) OVER (ORDER BY id) - cardinality(keys) AS keys_before
      FROM (SELECT * FROM tidelta.outbox WHERE (xact = ANY (coalesce($1::bigint[], '{}'))) = $2 AND subject = ANY ($5::text[])
            ORDER BY id LIMIT $4) oldest) counted
WHERE keys_before < $3

-- name: remove
-- The commit need not wait for the disk: if a crash loses it, the rows are only published twice. What capture has reported
-- is noted in sweep_captured, so that the sweep does not report it again.
WITH removed AS (
    DELETE FROM tidelta.outbox WHERE id = ANY ($1::bigint[]) RETURNING id, tracked, keys, digests, details
), noted AS (
    INSERT INTO tidelta.sweep_captured (tracked, bucket, outbox_id, places, digests, details)
    SELECT tracked, key >> 5, id, array_agg((key & 31)::smallint), array_agg(digest), array_agg(detail)
    FROM removed JOIN tidelta.sweep USING (tracked), unnest(keys, digests, details) AS moved (key, digest, detail)
    GROUP BY 1, 2, 3
)
SELECT set_config('synchronous_commit', 'off', true)

-- name: report
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT $1, array_agg(key), $3, $4 FROM unnest($2::bigint[]) AS key GROUP BY key >> 10

-- name: ring
WITH rung AS (DELETE FROM tidelta.alarm WHERE rings_at <= now() RETURNING *)
INSERT INTO tidelta.outbox (subject, keys, cause, reported_at)
SELECT subject, array_agg(DISTINCT key), 'clock', min(rings_at) FROM rung GROUP BY subject, key >> 10

-- name: waiting
SELECT coalesce(sum(cardinality(keys)), 0) AS count, min(greatest(reported_at, (SELECT at FROM tidelta.drained))) AS oldest FROM tidelta.outbox
