-- The recursion skips from one awaited transaction to the next, however many rows each holds.
WITH RECURSIVE awaited (name) AS (
    SELECT min(awaited) FROM tidelta.held
    UNION ALL
    SELECT (SELECT min(awaited) FROM tidelta.held WHERE awaited > name) FROM awaited WHERE name IS NOT NULL
), released AS (
    DELETE FROM tidelta.held
    WHERE awaited = ANY (ARRAY(SELECT name FROM awaited EXCEPT SELECT virtualtransaction FROM pg_locks))
    RETURNING subject, keys
)
INSERT INTO tidelta.outbox (subject, keys, cause)
SELECT subject, array_agg(DISTINCT key), 'second-look' FROM released, unnest(keys) AS key GROUP BY subject, key >> 10
