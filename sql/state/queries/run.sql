-- part: columns
id::text, operation, stores, reason, automatic, force, take_over, kinds, phase, failure, total, least(done, total) AS done, documents,
requested_at, started_at, ended_at,
(SELECT count(DISTINCT (note.location, note.subject)) FROM tidelta.run_note note
 WHERE note.run_id = run.id AND note.code LIKE '%E' AND note.location <> 'Terminal Stage') AS failed

-- name: add_progress
WITH counted AS (
    UPDATE tidelta.run SET done = done + $2, documents = documents + $3 WHERE id = $1 AND ended_at IS NULL RETURNING id
)
INSERT INTO tidelta.run_stage AS total (run_id, stage, batches, execution, fetching)
SELECT counted.id, stage, 1, sum(execution), sum(fetching)
FROM counted, unnest($4::text[], $5::interval[], $6::interval[]) AS timing (stage, execution, fetching)
GROUP BY counted.id, stage
ON CONFLICT (run_id, stage) DO UPDATE
SET batches = total.batches + 1, execution = total.execution + excluded.execution, fetching = total.fetching + excluded.fetching

-- name: advance
UPDATE tidelta.run
SET phase = $3, started_at = coalesce(started_at, clock_timestamp()), ended_at = CASE WHEN $3 = 'done' THEN clock_timestamp() END
WHERE id = $1 AND phase = $2

-- name: end
-- A swap may already have reached the engine, so it cannot be cancelled.
UPDATE tidelta.run SET phase = $2, failure = $3, ended_at = clock_timestamp()
WHERE id::text = $1 AND ended_at IS NULL AND NOT (phase = 'swapping' AND $2 = 'cancelled')

-- name: expect
-- Fails the transaction, by dividing by zero, if the run has left the phase $2. Otherwise the lock keeps the run in that phase.
SELECT 1 / count(*) FROM (SELECT FROM tidelta.run WHERE id = $1 AND phase = $2 FOR UPDATE) run

-- name: read
SELECT {{template "run/columns"}} FROM tidelta.run WHERE id::text = $1

-- name: rebuild_failed
SELECT coalesce((SELECT phase = 'failed' FROM tidelta.run WHERE operation = 'rebuild' OR phase = 'done'
                 ORDER BY requested_at DESC LIMIT 1), false)

-- name: recent
SELECT {{template "run/columns"}} FROM tidelta.run ORDER BY requested_at DESC LIMIT $1

-- name: request
-- If an equal run is already queued, that run is returned and no run is added. Only the last 1000 ended runs are kept.
WITH waiting AS (
    SELECT * FROM tidelta.run
    WHERE phase = 'queued' AND (operation, stores, automatic, force, take_over, kinds) IS NOT DISTINCT FROM ($1, $2::bigint[], $4, $5, $6, $7::text[])
), added AS (
    INSERT INTO tidelta.run (operation, stores, reason, automatic, force, take_over, kinds)
    SELECT $1, $2, $3, $4, $5, $6, $7 WHERE NOT EXISTS (SELECT FROM waiting)
    RETURNING *
), expired AS (
    DELETE FROM tidelta.run
    WHERE id IN (SELECT id FROM tidelta.run WHERE ended_at IS NOT NULL ORDER BY requested_at DESC OFFSET 1000)
)
SELECT {{template "run/columns"}} FROM (TABLE waiting UNION ALL TABLE added) run

-- name: set_total
UPDATE tidelta.run SET total = $2 WHERE id = $1

-- name: unfinished
SELECT {{template "run/columns"}} FROM tidelta.run WHERE ended_at IS NULL ORDER BY started_at, requested_at
