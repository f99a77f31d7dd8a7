SELECT EXISTS (
    SELECT FROM {{.Name}} WHERE {{.Column}} = $1 AND {{template "delta/ours" .}}
    AND NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND subject = '{{.Subject}}' AND key = $1))
