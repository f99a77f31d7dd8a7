-- part: oldest_running
pg_snapshot_xmin(pg_current_snapshot())::text::bigint

-- part: covers
-- Is true if the keys of `receipt` were read during `doubt`, a period in which a table may have had a temporary state. A
-- read that began after the period's last write had committed is safe.
doubt.since < receipt.ended_at AND doubt.until > receipt.began_at
AND (doubt.last_write IS NULL OR doubt.last_write >= receipt.oldest_running)

-- part: settled_at
-- Gives the time before which receipts are not needed any more: $1, but at most a day ago. A table that cannot be
-- scanned, or a transaction that never ends, would otherwise keep receipts for ever.
greatest($1::timestamptz, now() - interval '1 day')

-- name: start
SELECT now() AS began_at, {{template "receipt/oldest_running"}} AS oldest_running

-- name: file
-- Stores a receipt, which lists keys that were just indexed. It is marked for a recheck at once if a stored doubt (a
-- period of possibly temporary data) covers it. If no table is swept, no receipt is needed.
INSERT INTO tidelta.receipt (subject, action, changed, cause, keys, began_at, oldest_running, doubted)
SELECT $1, $2, $3, $4, $5, began_at, oldest_running, EXISTS (SELECT FROM tidelta.doubt WHERE {{template "receipt/covers"}})
FROM (SELECT $6::timestamptz AS began_at, $7::bigint AS oldest_running, now() AS ended_at) receipt
WHERE EXISTS (SELECT FROM tidelta.sweep)

-- name: apply_doubts
-- Marks for a recheck the receipts of keys that were indexed during a new doubt (a period of possibly temporary data).
-- Each doubt waits three seconds, so that a receipt which was being inserted concurrently is visible.
WITH doubt AS (
    UPDATE tidelta.doubt SET applied = true WHERE NOT applied AND until < now() - interval '3 seconds' RETURNING *
)
UPDATE tidelta.receipt SET doubted = true
WHERE NOT doubted AND ended_at > (SELECT min(since) FROM doubt) AND EXISTS (SELECT FROM doubt WHERE {{template "receipt/covers"}})

-- name: recheck
-- Reports again roughly $4 keys that may have been indexed from temporary data, newest first, after the delay $2. A
-- receipt that has been rechecked $3 times waits until the sweep has settled its period.
WITH due AS (
    SELECT id, sum(cardinality(keys)) OVER (ORDER BY id DESC) - cardinality(keys) AS keys_before
    FROM (SELECT id, keys FROM tidelta.receipt
          WHERE doubted AND greatest(began_at, ended_at) < now() - $2::interval
            AND (rechecks < $3 OR ended_at < {{template "receipt/settled_at"}})
          ORDER BY id DESC LIMIT $4) newest
), rechecked AS (
    UPDATE tidelta.receipt
    SET doubted = false, rechecks = rechecks + 1, began_at = now(), oldest_running = {{template "receipt/oldest_running"}}
    WHERE id = ANY (ARRAY(SELECT id FROM due WHERE keys_before < $4))
    RETURNING subject, action, changed, cause, keys
)
INSERT INTO tidelta.outbox (subject, keys, action, cause, changed)
SELECT subject, array_agg(DISTINCT key), action, cause, nullif(changed, '')
FROM rechecked, unnest(keys) AS key GROUP BY subject, action, changed, cause, {{template "tracked/page"}}

-- name: expire
WITH old_doubts AS (DELETE FROM tidelta.doubt WHERE applied AND until < now() - interval '1 day')
DELETE FROM tidelta.receipt
WHERE NOT doubted AND ended_at < least({{template "receipt/settled_at"}}, (SELECT min(since) FROM tidelta.doubt WHERE NOT applied))
