-- A swap may already have reached the engine, so it cannot be cancelled.
UPDATE tidelta.run SET phase = $2, failure = $3, ended_at = clock_timestamp()
WHERE id::text = $1 AND ended_at IS NULL AND NOT (phase = 'swapping' AND $2 = 'cancelled')
