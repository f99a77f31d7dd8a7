-- part: key
{{- /* The primary key of the row with the alias tidelta_row. No column is likely to clash with that alias. */ -}}
ROW({{range $i, $at := .Key}}{{if $i}}, {{end}}tidelta_row.{{(index $.Columns $at).Quoted}}{{end}})

-- part: sent_key
ROW({{range $i, $at := .Key}}{{if $i}}, {{end}}sent.c{{$at}}::"{{(index $.Columns $at).Type}}"{{end}})

-- part: reported
{{- /* If $1 is true, this CTE lists the keys to report for each changed row, from both its old and its new values.
       `changed` is the same for all reports of a table, and is written as a constant, which is faster to group by. */ -}}
{{$first := false}}{{if .Reports}}{{$first = index .Reports 0}}{{end -}}
reported AS (
    SELECT subject, key, xact, committed AS reported_at, '{{with $first}}{{.Changed}}{{end}}'::text AS changed,
           {{- if and $first $first.Changed $first.DetailColumns}}
           (SELECT ROW({{$first.MainColumns}}) FROM (SELECT (was).*) old_row) IS NOT DISTINCT FROM
           (SELECT ROW({{$first.MainColumns}}) FROM (SELECT (becomes).*) new_row)
           {{- else}} false{{end}} AS only_details
    FROM differing, LATERAL (
        SELECT report.* FROM (SELECT (was).* UNION ALL SELECT (becomes).*) image,
        LATERAL (VALUES (NULL::text, NULL::bigint){{range .Reports}}, ('{{.Subject}}', ({{.Key}})::bigint){{end}}) report (subject, key)
    ) each_image
    WHERE $1
)

-- name: configure
-- Forces index scans, since a prepared plan may date from when a table was empty. $1 is the statement timeout in milliseconds.
SELECT set_config('enable_seqscan', 'off', false), set_config('enable_hashjoin', 'off', false),
       set_config('enable_mergejoin', 'off', false), set_config('plan_cache_mode', 'force_generic_plan', false),
       set_config('statement_timeout', $1::bigint::text, false)

-- name: fence
-- Fails by dividing by zero if another instance has written since revision $1.
WITH taken AS (UPDATE tidelta.mirror SET revision = revision + 1 WHERE revision = $1 RETURNING revision)
SELECT 1 / count(*) FROM taken

-- name: save
UPDATE tidelta.mirror SET progress = $1

-- name: saved
SELECT revision, progress FROM tidelta.mirror

-- script: apply
-- Writes rows with distinct keys. If $1 is true, reports the changed rows to the outbox. If $2 is true, records the keys
-- so that the running snapshot keeps these rows.
WITH change AS MATERIALIZED (
    SELECT sent.gone, sent.xact, sent.committed, {{template "write/sent_key" .}}::text AS whole_key, stored.was, stored.place,
           CASE WHEN NOT sent.gone THEN ROW(
               {{- range $i, $column := .Columns}}{{if $i}},{{end}}
               CASE WHEN sent.c{{$i}} = '{{unsent}}' THEN (stored.was).{{.Quoted}} ELSE sent.c{{$i}}::"{{.Type}}" END
               {{- end}})::{{.Relation}} END AS becomes
    FROM unnest($3::boolean[], $4::bigint[], $5::timestamptz[]{{range $i, $column := .Columns}}, ${{add $i 6}}::text[]{{end}})
         sent (gone, xact, committed{{range $i, $column := .Columns}}, c{{$i}}{{end}})
    LEFT JOIN LATERAL (SELECT tidelta_row AS was, ctid AS place FROM {{.Relation}} tidelta_row
                       WHERE {{template "write/key" .}} = {{template "write/sent_key" .}} LIMIT 1) stored ON true
), differing AS MATERIALIZED (
    SELECT * FROM change WHERE was::text IS DISTINCT FROM becomes::text
), seen AS (
    INSERT INTO tidelta.mirror_seen SELECT '{{.Name}}', whole_key FROM change WHERE $2 ON CONFLICT DO NOTHING
), deleted AS (
    -- This is not a join, since a join that was planned on an empty table would read the whole table for each batch.
    DELETE FROM {{.Relation}} WHERE ctid = ANY (ARRAY(SELECT place FROM differing WHERE gone))
), written AS (
    INSERT INTO {{.Relation}} SELECT (becomes).* FROM differing WHERE NOT gone
    ON CONFLICT ({{range $i, $at := .Key}}{{if $i}}, {{end}}{{(index $.Columns $at).Quoted}}{{end}})
    DO UPDATE SET {{range $i, $column := .Columns}}{{if $i}}, {{end}}{{.Quoted}} = excluded.{{.Quoted}}{{end}}
), {{template "write/reported" .}}{{template "tracked/report" "mirror"}}

-- script: remove
-- Deletes every row or, if $2 is true, only the rows that were not written since the snapshot began.
WITH differing AS (
    DELETE FROM {{.Relation}} tidelta_row
    WHERE NOT ($2 AND EXISTS (SELECT FROM tidelta.mirror_seen seen WHERE seen.of = '{{.Name}}' AND seen.key = {{template "write/key" .}}::text))
    RETURNING tidelta_row AS was, NULL::{{.Relation}} AS becomes, $3::bigint AS xact, $4::timestamptz AS committed
), {{template "write/reported" .}}{{template "tracked/report" "mirror"}}

-- script: stored
-- Returns, for each of the given keys in order, the stored row's columns as text, or NULL if there is no such row.
SELECT stored.* FROM unnest({{range $i, $at := .Key}}{{if $i}}, {{end}}${{add $i 1}}::text[]{{end}})
     WITH ORDINALITY sent ({{range .Key}}c{{.}}, {{end}}number)
LEFT JOIN LATERAL (SELECT ARRAY[{{range $i, $column := .Columns}}{{if $i}}, {{end}}tidelta_row.{{.Quoted}}::text{{end}}] AS values
                   FROM {{.Relation}} tidelta_row WHERE {{template "write/key" .}} = {{template "write/sent_key" .}} LIMIT 1) stored ON true
ORDER BY sent.number

-- script: empty
TRUNCATE {{range $i, $table := .}}{{if $i}}, {{end}}{{.Relation}}{{end}}

-- script: analyze
ANALYZE {{range $i, $table := .}}{{if $i}}, {{end}}{{.Relation}}{{end}}

-- script: forget_seen
TRUNCATE tidelta.mirror_seen

-- name: want
INSERT INTO tidelta.mirror_wanted (of, key) SELECT DISTINCT $1::text, key::bigint FROM unnest($2::text[]) key
