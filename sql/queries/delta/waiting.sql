SELECT count(*), min(reported_at)
FROM (SELECT {{template "delta/change" .}} FROM {{.Name}} WHERE {{template "delta/ours" .}}) change
WHERE NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (change.subject, change.key))
