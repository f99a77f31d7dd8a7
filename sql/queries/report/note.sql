-- A NULL $1 is the run under way. The lock keeps a note from landing after the run has ended.
INSERT INTO tidelta.run_note (run_id, code, location, subject, detail)
SELECT id, $2, $3, left($4, 500), left($5, 2000)
FROM tidelta.run
WHERE ended_at IS NULL AND coalesce(id::text = $1, started_at IS NOT NULL)
FOR SHARE
ON CONFLICT DO NOTHING
