SELECT catalog_id, {{template "shared/description_columns"}}
FROM catalogdsc, (SELECT NULL::text AS keyword, 1 AS published) lacking
WHERE catalog_id = ANY($1::bigint[]) AND language_id = ANY($2::bigint[])
