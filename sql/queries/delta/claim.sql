-- Takes up to $3 rows: those of the transactions $1 if $2, else those of any other.
-- A crash that loses this commit also puts the rows back, so it need not wait for the disk.
WITH taken AS (
    DELETE FROM {{.Name}}
    WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {{.Name}}
        WHERE {{template "delta/ours" .}} AND (xmin::text::bigint = ANY ($1::bigint[])) = $2
        LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING {{template "delta/change" .}}
), kept AS (
    INSERT INTO tidelta.outbox (subject, keys, action, cause, xact, reported_at)
    SELECT subject, array_agg(key), action, 'delta', xact, min(reported_at)
    FROM taken GROUP BY subject, action, xact, key >> 10
)
SELECT count(*), set_config('synchronous_commit', 'off', true) FROM taken
