SELECT * FROM (
    {{- $first := true}}{{range sources}}{{if eq .Table "seourl"}}
    {{if not $first}}UNION ALL {{end}}{{$first = false -}}
    SELECT '{{.Subject}}', 'build', {{.Key}} AS key FROM seourl WHERE seourl_id = ANY ($1::bigint[])
    {{- end}}{{end}}
) token
WHERE key IS NOT NULL
