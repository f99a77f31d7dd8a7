-- name: all
SELECT catalog_id AS id, identifier AS name FROM catalog

-- name: descriptions
SELECT catalog_id AS of, {{template "shared/description_columns"}}
FROM (SELECT catalog_id, language_id, name, shortdescription, longdescription, thumbnail, fullimage,
             NULL::text AS keyword, 1 AS published FROM catalogdsc) description
WHERE catalog_id = ANY($1::bigint[]) AND language_id = ANY($2::bigint[])
