SELECT facet_id, attr_id, {{template "shared/facet_columns"}}
FROM facet WHERE attr_id = ANY($1::bigint[])
ORDER BY facet_id
