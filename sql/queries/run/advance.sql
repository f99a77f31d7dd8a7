UPDATE tidelta.run
SET phase = $3, started_at = coalesce(started_at, clock_timestamp()), ended_at = CASE WHEN $3 = 'done' THEN clock_timestamp() END
WHERE id = $1 AND phase = $2
