{{- /* The value v, or NULL if JSON or the engine cannot hold it. */ -}}
{{- if eq .Type "integer" "boolean"}}v
{{- else if eq .Type "decimal"}}CASE WHEN abs(v) < 1e308 THEN trim_scale(round(v, 40)) END
{{- else if eq .Type "float"}}CASE WHEN abs(v) < 'Infinity' THEN v END
{{- else if eq .Type "date"}}CASE WHEN v BETWEEN '0001-01-01' AND '9999-12-31' THEN v END
{{- else if eq .Type "timestamp"}}CASE WHEN v BETWEEN '0001-01-02' AND '9999-12-31 23:59:59.999999'
    THEN (to_jsonb(v::timestamptz AT TIME ZONE 'UTC') #>> '{}') || 'Z' END
{{- else if eq .Type "json"}}CASE WHEN NOT v::jsonb @? 'strict $.**{100}' AND v::jsonb::text !~ '[0-9]{250}' THEN v::jsonb END
{{- else}}v::text
{{- end -}}
