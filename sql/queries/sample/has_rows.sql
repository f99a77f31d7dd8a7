-- The first of the tables that is not empty.
{{- range $i, $table := .}}
{{if $i}}UNION ALL {{end}}SELECT '{{$table}}' WHERE EXISTS (TABLE {{$table}})
{{- end}}
LIMIT 1
