SELECT facet_id, srchattr_id, {{template "shared/facet_columns"}}, scope, field
FROM {{template "shared/built_in_facets"}} built_in
WHERE srchattr_id = ANY($1::bigint[])
ORDER BY facet_id
