-- part: forget_contents
ledger_key = DEFAULT, empty_at = 0

-- name: abandon
-- Gives up the incoming indexes of failed and cancelled runs. A rollback's indexes become previous again, and a rebuild's
-- are forgotten.
WITH kept AS (
    UPDATE tidelta.target SET state = 'previous' FROM tidelta.run
    WHERE run.id = run_id AND ended_at IS NOT NULL AND state = 'incoming' AND operation <> 'rebuild'
)
DELETE FROM tidelta.target USING tidelta.run
WHERE run.id = run_id AND ended_at IS NOT NULL AND state = 'incoming' AND operation = 'rebuild'

-- name: forget
DELETE FROM tidelta.target WHERE (name, kind, store_id) = ($1, $2, $3)

-- name: list
-- Incoming indexes come first, because consumers write to them first.
SELECT name, kind, store_id AS store, uuid, state, run_id::text AS run, format, recipe AS settings, custom_columns,
       loaded, stale_since, stale_reason, ledger_key, empty_at
FROM tidelta.target ORDER BY state <> 'incoming', store_id, kind, name

-- name: mark_stale
-- An incoming index is marked too, since it may have been filled before the change. The shared indexes (store 0) are
-- always marked, since they may list a store that never had indexes of its own.
UPDATE tidelta.target
SET stale_since = coalesce(stale_since, clock_timestamp()),
    stale_reason = coalesce(nullif(stale_reason, ''), $2),
    {{template "target/forget_contents"}}
WHERE state IN ('incoming', 'serving') AND ($1::bigint[] IS NULL OR store_id = ANY ($1::bigint[]) OR store_id = 0)
  AND $3::text IN ('', kind)

-- name: register
-- A conflict comes from a rollback, which registers an index that is already known.
INSERT INTO tidelta.target (name, kind, store_id, state, run_id, format, recipe, custom_columns) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (name, kind, store_id) DO UPDATE
SET state = excluded.state, run_id = excluded.run_id, stale_since = NULL, stale_reason = '', {{template "target/forget_contents"}}

-- name: set_loaded
UPDATE tidelta.target SET loaded = true WHERE run_id = $1 AND state = 'incoming'

-- name: set_state
UPDATE tidelta.target SET state = $4 WHERE (name, kind, store_id) = ($1, $2, $3)

-- name: set_uuid
-- If the target already had a UUID, its index was restored from a snapshot, and so is not empty.
UPDATE tidelta.target
SET uuid = $2, ledger_key = DEFAULT, empty_at = CASE WHEN uuid = '' THEN {{template "ledger/last_ticket"}} ELSE 0 END
WHERE name = $1
