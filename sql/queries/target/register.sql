-- A rollback registers an index that is already known.
INSERT INTO tidelta.target (name, kind, store_id, state, run_id, format, recipe) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (name, kind, store_id) DO UPDATE
SET state = excluded.state, run_id = excluded.run_id, stale_since = NULL, stale_reason = '', stale_force = false
