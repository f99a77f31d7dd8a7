-- part: from
-- Wrapping the shop's file in a subquery ensures that it is one SELECT. The cast gives $1 its type.
FROM (SELECT $1::bigint[]) batch, (
{{.}}
) custom

-- part: value
{{- /* The value v, or NULL if JSON or the engine cannot represent it. */ -}}
{{- if eq .Type "integer" "boolean"}}v
{{- else if eq .Type "decimal"}}CASE WHEN abs(v) < 1e308 THEN trim_scale(round(v, 40)) END
{{- else if eq .Type "float"}}CASE WHEN abs(v) < 'Infinity' THEN v END
{{- else if eq .Type "date"}}CASE WHEN v BETWEEN '0001-01-01' AND '9999-12-31' THEN v END
{{- else if eq .Type "timestamp"}}(to_jsonb({{template "time/instant" "v"}} AT TIME ZONE 'UTC') #>> '{}') || 'Z'
{{- else if eq .Type "json"}}CASE WHEN NOT v::jsonb @? 'strict $.**{100}' AND v::jsonb::text !~ '[0-9]{250}' THEN v::jsonb END
{{- else}}v::text
{{- end -}}

-- script: begin
-- The savepoint lets the snapshot survive a failed custom query. That query takes new table locks, so the short lock timeout
-- makes it fail before PostgreSQL's deadlock check could abort a transaction of the shop.
SAVEPOINT custom;
SET LOCAL statement_timeout = {{.}};
SET LOCAL lock_timeout = '100ms'

-- name: describe
SELECT custom.* {{template "custom/from" .}}

-- script: end
ROLLBACK TO custom;
RELEASE custom

-- name: read
-- Each row of the shop's query as its id, language and store, and an array with the JSON of each other column.
SELECT c0::bigint AS id, {{or .Language "NULL"}}::bigint AS language, {{or .Store "NULL"}}::bigint AS store, ARRAY[
{{- range $i, $column := .Columns}}{{if $i}},{{end}}
    coalesce({{if .Array}}(SELECT jsonb_agg({{template "custom/value" .}}) FROM unnest({{.Alias}}) v)
             {{- else}}(SELECT to_jsonb({{template "custom/value" .}}) FROM (SELECT {{.Alias}} AS v) one){{end}}, 'null')::text
{{- end}}] AS values
{{template "custom/from" .Text}} ({{.Aliases}})
WHERE c0 IS NOT NULL

-- name: watchable
-- Whether $1 is a table, and whether its column $2 has an integer type.
SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass($1) AND relkind IN ('r', 'p')) AS table,
       EXISTS (SELECT FROM pg_attribute
               WHERE attrelid = to_regclass($1) AND attname = $2 AND atttypid = ANY ('{int2,int4,int8}'::regtype[])) AS column
