-- If a crash loses this commit, the rows are only published twice.
WITH removed AS (DELETE FROM tidelta.outbox WHERE id = ANY ($1::bigint[]))
SELECT set_config('synchronous_commit', 'off', true)
