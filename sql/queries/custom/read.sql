-- The id, the language, the store and the values, each as JSON.
SELECT c0::bigint, {{or .Language "NULL"}}::bigint, {{or .Store "NULL"}}::bigint, ARRAY[
{{- range $i, $column := .Columns}}{{if $i}},{{end}}
    coalesce({{if .Array}}(SELECT jsonb_agg({{template "custom/value" .}}) FROM unnest({{.Alias}}) v)
             {{- else}}(SELECT to_jsonb({{template "custom/value" .}}) FROM (SELECT {{.Alias}} AS v) one){{end}}, 'null')::text
{{- end}}]
{{template "custom/from" .Text}} ({{.Aliases}})
WHERE c0 IS NOT NULL
