-- A request that is already waiting its turn serves for this one too.
WITH waiting AS (
    SELECT * FROM tidelta.run
    WHERE phase = 'queued' AND (operation, stores, automatic, force, take_over) IS NOT DISTINCT FROM ($1, $2::bigint[], $4, $5, $6)
), added AS (
    INSERT INTO tidelta.run (operation, stores, reason, automatic, force, take_over)
    SELECT $1, $2, $3, $4, $5, $6 WHERE NOT EXISTS (SELECT FROM waiting)
    RETURNING *
), expired AS (
    DELETE FROM tidelta.run
    WHERE id IN (SELECT id FROM tidelta.run WHERE ended_at IS NOT NULL ORDER BY requested_at DESC OFFSET 1000)
)
SELECT {{template "run/columns"}} FROM (TABLE waiting UNION ALL TABLE added) run
