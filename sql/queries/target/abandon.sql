-- The incoming indexes of runs that ended short: a rollback's are kept, a rebuild's are not.
WITH kept AS (
    UPDATE tidelta.target SET state = 'previous' FROM tidelta.run
    WHERE run.id = run_id AND ended_at IS NOT NULL AND state = 'incoming' AND operation <> 'rebuild'
)
DELETE FROM tidelta.target USING tidelta.run
WHERE run.id = run_id AND ended_at IS NOT NULL AND state = 'incoming' AND operation = 'rebuild'
