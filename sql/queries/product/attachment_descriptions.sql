SELECT atchtgt_id, {{template "shared/description_columns"}}
FROM atchtgtdsc, (SELECT NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, 1 AS published) lacking
WHERE atchtgt_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
