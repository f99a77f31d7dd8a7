WITH counted AS (
    UPDATE tidelta.run SET done = done + $2, documents = documents + $3 WHERE id = $1 AND ended_at IS NULL RETURNING id
)
INSERT INTO tidelta.run_stage AS total (run_id, stage, batches, execution, fetching)
SELECT counted.id, stage, 1, sum(execution), sum(fetching)
FROM counted, unnest($4::text[], $5::interval[], $6::interval[]) AS timing (stage, execution, fetching)
GROUP BY counted.id, stage
ON CONFLICT (run_id, stage) DO UPDATE
SET batches = total.batches + 1, execution = total.execution + excluded.execution, fetching = total.fetching + excluded.fetching
