SELECT atchtgt_id, {{template "shared/description_columns"}}
FROM (SELECT atchtgt_id, language_id, name, shortdescription, longdescription,
             NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, 1 AS published FROM atchtgtdsc) description
WHERE atchtgt_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
