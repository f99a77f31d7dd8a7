-- part: oldest_running
pg_snapshot_xmin(pg_current_snapshot())::text::bigint

-- part: covers
-- Is true if the work of `receipt` may have read the state that `doubt` stands for. Work that began after the
-- state's last write is in no doubt, which spares a feed that commits at once.
doubt.since < receipt.ended_at AND doubt.until > receipt.began_at
AND (doubt.last_write IS NULL OR doubt.last_write >= receipt.oldest_running)

-- part: settled_at
-- No future doubt starts before $1. A table that cannot be scanned, or a session that never ends its transaction,
-- would keep $1 from advancing, so receipts are kept for a day at most.
greatest($1::timestamptz, now() - interval '1 day')

-- name: start
SELECT now() AS began_at, {{template "receipt/oldest_running"}} AS oldest_running

-- name: file
-- A doubt may have been applied during the work, so the new receipt is checked against the stored doubts.
-- If no table is swept, no doubt can come and no receipt is stored.
INSERT INTO tidelta.receipt (subject, action, changed, cause, keys, began_at, oldest_running, doubted)
SELECT $1, $2, $3, $4, $5, began_at, oldest_running, EXISTS (SELECT FROM tidelta.doubt WHERE {{template "receipt/covers"}})
FROM (SELECT $6::timestamptz AS began_at, $7::bigint AS oldest_running, now() AS ended_at) receipt
WHERE EXISTS (SELECT FROM tidelta.sweep)

-- name: apply_doubts
-- Marks the receipts that new doubts cover. A doubt is applied only after three seconds, so that a receipt which
-- was being filed at the same moment, and did not see the doubt, has been committed.
WITH doubt AS (
    UPDATE tidelta.doubt SET applied = true WHERE NOT applied AND until < now() - interval '3 seconds' RETURNING *
)
UPDATE tidelta.receipt SET doubted = true
WHERE NOT doubted AND ended_at > (SELECT min(since) FROM doubt) AND EXISTS (SELECT FROM doubt WHERE {{template "receipt/covers"}})

-- name: recheck
-- Reports again about $4 keys of the doubted receipts, the newest first. A receipt is due after the delay $2.
-- Once a receipt has been rechecked $3 times, it waits until no further doubt can cover it.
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
