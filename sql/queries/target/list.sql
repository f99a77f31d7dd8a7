-- Incoming ones come first: that is the order in which they are written.
SELECT name, kind, store_id, uuid, state, run_id::text, format, recipe, loaded, stale_since, stale_reason, stale_force
FROM tidelta.target ORDER BY state <> 'incoming', store_id, kind, name
