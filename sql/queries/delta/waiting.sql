-- A LASTUPDATE from before the poller's last look, or in the future, cannot be when the change was made.
SELECT count(*), min(greatest(nullif(reported_at, now()), (SELECT at FROM tidelta.drained)))
FROM (SELECT {{template "delta/change" .}} FROM {{.Name}} WHERE {{template "delta/ours" .}}) change
WHERE NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (change.subject, change.key))
