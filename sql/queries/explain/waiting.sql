-- Where changes of the ids $1 stand that have not reached Kafka.
SELECT '{{.Name}}', change.key
FROM (SELECT {{template "delta/change" .}} FROM {{.Name}}
      WHERE {{.Column}} = ANY($1::bigint[]) AND action IS DISTINCT FROM 'F' AND {{template "delta/ours" .}}) change
WHERE NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (change.subject, change.key))
UNION
SELECT 'the outbox', key FROM tidelta.outbox, unnest(keys) key
WHERE subject = '{{.Subject}}' AND keys && $1::bigint[] AND key = ANY($1::bigint[])
ORDER BY 1, 2
