INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT $1, array_agg(key), $3, $4 FROM unnest($2::bigint[]) AS key GROUP BY key >> 10
