-- Fails the transaction if another store has pushed one of the ids. Taking the rows in order
-- keeps two batches from deadlocking.
WITH claimed AS (
    INSERT INTO tidelta.pushed_category AS pushed (catgroup_id, store_id, identifier)
    SELECT id, $1, nullif(identifier, '') FROM unnest($2::bigint[], $3::text[]) AS given (id, identifier) ORDER BY id
    ON CONFLICT (catgroup_id) DO UPDATE SET identifier = excluded.identifier WHERE pushed.store_id = excluded.store_id
    RETURNING 1
)
SELECT 1 / (count(*) = cardinality($2::bigint[]))::integer FROM claimed
