-- part: key
{{- /* The key of the row tidelta_row, whose name no column will have. */ -}}
ROW({{range $i, $at := .Key}}{{if $i}}, {{end}}tidelta_row.{{(index $.Columns $at).Quoted}}{{end}})

-- part: sent_key
ROW({{range $i, $at := .Key}}{{if $i}}, {{end}}sent.c{{$at}}::"{{(index $.Columns $at).Type}}"{{end}})

-- part: changed
{{- /* What a row of `differing` says of itself: see event.Event.Changed. */ -}}
{{if not .Narrows}}NULL::text
{{- else if .Main}}CASE WHEN {{range $i, $column := .Main}}{{if $i}} AND {{end}}(was).{{.Quoted}} IS NOT DISTINCT FROM (becomes).{{.Quoted}}{{end}}
    THEN '{{.Name}}.details' ELSE '{{.Name}}' END
{{- else}}'{{.Name}}'::text{{end}}

-- part: report
{{- /* If $1, reports the old and the new keys of each row of `differing`. */ -}}
INSERT INTO tidelta.outbox (subject, keys, cause, changed, xact, reported_at)
SELECT subject, array_agg(DISTINCT key), 'mirror', changed, xact, min(committed)
FROM differing, LATERAL (
    SELECT report.* FROM (SELECT (was).* UNION ALL SELECT (becomes).*) image,
    LATERAL (VALUES (NULL::text, NULL::bigint){{range .Reports}}, ('{{.Subject}}', ({{.Key}})::bigint){{end}}) report (subject, key)
) reported, LATERAL (SELECT {{template "write/changed" .}} AS changed) narrowed
WHERE $1 AND key IS NOT NULL
GROUP BY xact, subject, changed, key >> 10

-- script: configure
-- Rows are always found by index, since a prepared plan may date from when a table was empty. The timeout is long
-- because removing the rows that a snapshot did not bring reads whole tables.
SELECT set_config('enable_seqscan', 'off', false), set_config('enable_hashjoin', 'off', false),
       set_config('enable_mergejoin', 'off', false), set_config('plan_cache_mode', 'force_generic_plan', false),
       set_config('statement_timeout', '2h', false)

-- name: fence
-- Fails by dividing by zero if another instance has written since revision $1.
WITH taken AS (UPDATE tidelta.mirror SET revision = revision + 1 WHERE revision = $1 RETURNING revision)
SELECT 1 / count(*) FROM taken

-- name: save
UPDATE tidelta.mirror SET progress = $1

-- name: saved
SELECT revision, progress FROM tidelta.mirror

-- script: apply
-- Writes rows, of which no two have one key. If $2, it notes their keys for the snapshot under way.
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
    -- Not a join: one that was planned while the table was empty would read all of it for each batch of a large load.
    DELETE FROM {{.Relation}} WHERE ctid = ANY (ARRAY(SELECT place FROM differing WHERE gone))
), written AS (
    INSERT INTO {{.Relation}} SELECT (becomes).* FROM differing WHERE NOT gone
    ON CONFLICT ({{range $i, $at := .Key}}{{if $i}}, {{end}}{{(index $.Columns $at).Quoted}}{{end}})
    DO UPDATE SET {{range $i, $column := .Columns}}{{if $i}}, {{end}}{{.Quoted}} = excluded.{{.Quoted}}{{end}}
)
{{template "write/report" .}}

-- script: remove
-- Removes every row, or if $2 those that the snapshot did not bring and no change has touched since it began.
WITH differing AS (
    DELETE FROM {{.Relation}} tidelta_row
    WHERE NOT ($2 AND EXISTS (SELECT FROM tidelta.mirror_seen seen WHERE seen.of = '{{.Name}}' AND seen.key = {{template "write/key" .}}::text))
    RETURNING tidelta_row AS was, NULL::{{.Relation}} AS becomes, $3::bigint AS xact, $4::timestamptz AS committed
)
{{template "write/report" .}}

-- script: stored
-- The columns of the rows with some keys, as text, and the number of each key.
SELECT sent.number, stored.* FROM unnest({{range $i, $at := .Key}}{{if $i}}, {{end}}${{add $i 1}}::text[]{{end}})
     WITH ORDINALITY sent ({{range .Key}}c{{.}}, {{end}}number),
     LATERAL (SELECT ARRAY[{{range $i, $column := .Columns}}{{if $i}}, {{end}}tidelta_row.{{.Quoted}}::text{{end}}] AS values
              FROM {{.Relation}} tidelta_row WHERE {{template "write/key" .}} = {{template "write/sent_key" .}} LIMIT 1) stored

-- script: empty
TRUNCATE {{range $i, $table := .}}{{if $i}}, {{end}}{{.Relation}}{{end}}

-- script: analyze
ANALYZE {{range $i, $table := .}}{{if $i}}, {{end}}{{.Relation}}{{end}}

-- script: forget_seen
TRUNCATE tidelta.mirror_seen

-- name: want
INSERT INTO tidelta.mirror_wanted (of, key) SELECT DISTINCT $1::text, key::bigint FROM unnest($2::text[]) key
