-- name: count_notes
SELECT code, location, count(*) AS count FROM tidelta.run_note WHERE run_id = $1 GROUP BY code, location

-- name: facts
SELECT coalesce(settings, '{}') AS settings, totals FROM tidelta.run WHERE id = $1

-- name: lock_run
-- Locks the run before a note is added. Otherwise two transactions that each add a note and then end the run would deadlock.
SELECT FROM tidelta.run WHERE id::text = $1 FOR UPDATE

-- name: note
-- If $1 is NULL, the note goes to the run under way. The lock keeps a note from being added after the run has ended.
INSERT INTO tidelta.run_note (run_id, code, location, subject, detail)
SELECT id, $2, $3, left($4, 500), left($5, 2000)
FROM tidelta.run
WHERE ended_at IS NULL AND coalesce(id::text = $1, started_at IS NOT NULL)
FOR SHARE
ON CONFLICT DO NOTHING

-- name: notes
SELECT note.*
FROM unnest($2::text[]) AS wanted,
     LATERAL (SELECT code, location, subject, detail FROM tidelta.run_note
              WHERE run_id = $1 AND code = wanted ORDER BY location, subject LIMIT $3) note
ORDER BY code, location, subject

-- name: set_settings
UPDATE tidelta.run SET settings = $2 WHERE id = $1 AND settings IS NULL AND ended_at IS NULL

-- name: set_totals
UPDATE tidelta.run SET totals = $2 WHERE id = $1 AND totals IS NULL AND ended_at IS NULL

-- name: timings
SELECT stage AS query, batches, execution, fetching AS fetch FROM tidelta.run_stage WHERE run_id = $1 ORDER BY stage
