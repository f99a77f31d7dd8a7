WITH rung AS (DELETE FROM tidelta.alarm WHERE rings_at <= now() RETURNING *)
INSERT INTO tidelta.outbox (subject, keys, cause, reported_at)
SELECT 'product', array_agg(DISTINCT entry_id), 'clock', min(rings_at) FROM rung GROUP BY entry_id >> 10
