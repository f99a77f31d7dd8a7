-- The oldest rows, up to about $3 keys: those of the transactions $1 if $2, else those of any other.
SELECT id, subject, keys, action, cause, xact, reported_at, now()
FROM (SELECT *, sum(cardinality(keys)) OVER (ORDER BY id) - cardinality(keys) AS keys_before
      FROM (SELECT * FROM tidelta.outbox WHERE (xact = ANY ($1::bigint[])) = $2 ORDER BY id LIMIT $4) oldest) counted
WHERE keys_before < $3
