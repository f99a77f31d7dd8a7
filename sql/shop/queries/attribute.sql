-- name: all
SELECT attr_id AS id, identifier AS name FROM attr UNION ALL SELECT srchattr_id, NULL FROM facet WHERE attr_id IS NULL

-- part: allowed
coalesce(valusage IN (1, 2), false)

-- part: value_columns
attrval_id AS id, attr_id AS attribute, storeent_id AS store, coalesce(identifier, '') AS identifier, {{template "attribute/allowed"}} AS allowed

-- name: value_counts
SELECT attr_id AS attribute, storeent_id AS store, count(*) AS total, count(*) FILTER (WHERE NOT {{template "attribute/allowed"}}) AS assigned
FROM attrval WHERE attr_id = ANY($1::bigint[]) AND storeent_id + 0 = ANY($2::bigint[])
GROUP BY attr_id, storeent_id

-- name: listed_values
-- The values of the attributes $1 that the stores $2 own. The attributes $3 have too many, so only their predefined values are
-- read.
SELECT {{template "attribute/value_columns"}} FROM attrval
WHERE attr_id = ANY($1::bigint[]) AND storeent_id + 0 = ANY($2::bigint[]) AND ({{template "attribute/allowed"}} OR attr_id <> ALL($3::bigint[]))

-- name: first_assigned_values
-- The first $4 assigned values of the attribute $1 that the stores $2 own. The order is the sequence of each value's
-- description, in the first of the languages $3 that has a description.
SELECT {{template "attribute/value_columns"}} FROM attrval
WHERE attr_id = $1::bigint AND storeent_id + 0 = ANY($2::bigint[]) AND NOT {{template "attribute/allowed"}}
ORDER BY (SELECT sequence FROM attrvaldesc WHERE attrvaldesc.attrval_id = attrval.attrval_id AND language_id + 0 = ANY($3::bigint[])
          ORDER BY array_position($3::bigint[], language_id::bigint) LIMIT 1), attrval_id
LIMIT $4

-- name: attributes
SELECT attr_id AS id, storeent_id AS store, identifier, attrusage AS usage, sequence,
       displayable <> 0 AS displayable, searchable <> 0 AS searchable, facetable <> 0 AS facetable, comparable <> 0 AS comparable, merchandisable <> 0 AS merchandisable, swatchable <> 0 AS swatchable, storedisplay <> 0 AS ribbon
FROM attr WHERE attr_id = ANY($1::bigint[])

-- name: built_in_descriptions
SELECT facet_id AS of, language_id AS language, name, coalesce(description, '') AS description, '' AS group, '' AS unit
FROM facetdesc WHERE facet_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: built_ins
SELECT facet_id AS id, srchattr_id AS attribute, {{template "shared/facet_columns"}}, scope, field
FROM {{template "shared/built_in_facets"}} built_in
WHERE srchattr_id = ANY($1::bigint[])
ORDER BY facet_id

-- name: count
-- Counts the attributes and built-in facets of the store with path $1 and master catalogs $2.
SELECT count(*) AS documents, count(*) AS sources FROM (
    SELECT attr_id FROM attr WHERE storeent_id = ANY($1::bigint[])
    UNION
    SELECT srchattr_id FROM {{template "shared/built_in_facets"}} built_in
    WHERE storeent_id = ANY($1::bigint[]) AND scope = ANY(($2::bigint[] || 0::bigint)::text[])
) counted

-- name: descriptions
SELECT attr_id AS of, language_id AS language, name, coalesce(description, '') AS description, coalesce(groupname, '') AS group, coalesce(btrim(qtyunit_id), '') AS unit
FROM attrdesc WHERE attr_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: facets
SELECT facet_id AS id, attr_id AS attribute, {{template "shared/facet_columns"}}
FROM facet WHERE attr_id = ANY($1::bigint[])
ORDER BY facet_id

-- name: search_fields
SELECT attr_id AS attribute, mastercatalog_id AS master_catalog, srchfieldname AS name FROM attrdictsrchconf
WHERE attr_id = ANY($1::bigint[])
ORDER BY attrdictsrchcnf_id

-- name: units
SELECT btrim(qtyunit_id) AS of, language_id AS language, coalesce(description, '') AS name FROM qtyunitdsc
WHERE btrim(qtyunit_id) <> '' AND language_id = ANY($1::bigint[])

-- name: value_descriptions
SELECT attrval_id AS of, language_id AS language, sequence, coalesce(stringvalue, '') AS string, integervalue AS integer, floatvalue AS float,
       coalesce(value, '') AS other, coalesce(btrim(qtyunit_id), '') AS unit, coalesce(image1, '') AS image1, coalesce(image2, '') AS image2
FROM attrvaldesc WHERE attrval_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: values
SELECT {{template "attribute/value_columns"}} FROM attrval WHERE attrval_id = ANY($1::bigint[])
