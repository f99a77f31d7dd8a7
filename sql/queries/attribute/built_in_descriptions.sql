SELECT facet_id, language_id, name, coalesce(description, ''), '', ''
FROM facetdesc WHERE facet_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
