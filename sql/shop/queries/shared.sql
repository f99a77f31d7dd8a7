-- part: built_in_facets
-- Facets on something other than an attribute, such as the brand. The pattern leaves out the search fields of dictionary
-- attributes and of single currencies, which Commerce keeps in the same table.
(SELECT facet.facet_id, facet.srchattr_id, facet.storeent_id, facet.group_id, facet.sequence, facet.max_display, facet.sort_order,
        facet.zero_display, facet.selection, facet.keyword_search,
        coalesce(btrim(srchattr.indexscope), '') AS scope, property.propertyvalue AS field
 FROM facet
 JOIN srchattr USING (srchattr_id)
 JOIN srchattrprop property USING (srchattr_id)
 WHERE facet.attr_id IS NULL AND property.propertyname = 'facet' AND property.propertyvalue !~ '^(ad|price.)')

-- part: categories
-- The rows of CATGROUP with their owner stores, and the categories pushed through the API.
(SELECT catgroup_id, member_id, identifier::text, markfordelete <> 0 AS deleted,
        ARRAY(SELECT storeent_id FROM storecgrp WHERE storecgrp.catgroup_id = catgroup.catgroup_id) AS owners
 FROM catgroup
 UNION ALL
 SELECT pushed.catgroup_id, NULL, pushed.identifier, false, ARRAY[pushed.store_id]
 FROM tidelta.pushed_category pushed
 WHERE NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))

-- part: category_links
-- The rows of CATGRPREL, and the links of categories pushed through the API.
(SELECT catalog_id, catgroup_id_parent, catgroup_id_child, sequence FROM catgrprel
 UNION ALL
 SELECT pushed.catalog_id, pushed.parent_id, pushed.catgroup_id, pushed.sequence
 FROM tidelta.pushed_parent pushed
 WHERE pushed.parent_id IS NOT NULL
   AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))

-- part: category_tops
-- The rows of CATTOGRP, and the top categories pushed through the API.
(SELECT catalog_id, catgroup_id, sequence FROM cattogrp
 UNION ALL
 SELECT pushed.catalog_id, pushed.catgroup_id, pushed.sequence
 FROM tidelta.pushed_parent pushed
 WHERE pushed.parent_id IS NULL
   AND NOT EXISTS (SELECT FROM catgroup WHERE catgroup.catgroup_id = pushed.catgroup_id))

-- part: description_columns
language_id AS language, coalesce(name, '') AS name, coalesce(shortdescription, '') AS short, coalesce(longdescription, '') AS long,
coalesce(keyword, '') AS keyword, coalesce(thumbnail, '') AS thumbnail, coalesce(fullimage, '') AS image, published <> 0 AS published

-- part: facet_columns
storeent_id AS store, group_id AS group, sequence, max_display AS limit, sort_order AS order, zero_display <> 0 AS zero, selection <> 0 AS multiple, keyword_search <> 0 AS search

-- part: reachable_categories
-- For WITH RECURSIVE: the reachable categories of the store with path $1 and catalogs $2.
live_category AS MATERIALIZED (
    SELECT catgroup_id FROM {{template "shared/categories"}} category
    WHERE NOT deleted AND (owners = '{}' OR owners::bigint[] && $1::bigint[])
), reachable AS (
    SELECT catalog_id, catgroup_id
    FROM {{template "shared/category_tops"}} top JOIN live_category USING (catgroup_id)
    WHERE catalog_id = ANY($2::bigint[])
    UNION
    SELECT link.catalog_id, link.catgroup_id_child
    FROM reachable
    JOIN {{template "shared/category_links"}} link
      ON (link.catalog_id, link.catgroup_id_parent) = (reachable.catalog_id, reachable.catgroup_id)
    JOIN live_category ON live_category.catgroup_id = link.catgroup_id_child
)

-- name: ids
SELECT DISTINCT id FROM ({{.}}) known WHERE id > $1::bigint ORDER BY id LIMIT $2

-- name: existing
SELECT DISTINCT id FROM ({{.}}) known WHERE id = ANY($1::bigint[]) ORDER BY id

-- name: names
SELECT id, coalesce((SELECT max(name) FROM ({{.}}) known WHERE known.id = wanted.id), '') AS name
FROM unnest($1::bigint[]) AS wanted (id) ORDER BY id

-- name: seo_keywords
-- The active URL keywords of the ids $1, whose token name is $2. SEOURL may pad the name and the id with spaces, so the
-- index is searched from the bare text up to the fully padded text.
WITH token AS MATERIALIZED (
    SELECT $2::text AS spelling
    UNION SELECT max(tokenname) FROM seourl WHERE tokenname BETWEEN $2 AND rpad($2, 254)
)
SELECT wanted.id AS of, keyword.language_id AS language, keyword.storeent_id AS store, rtrim(keyword.urlkeyword) AS keyword
FROM token, unnest($1::bigint[]) wanted (id),
     -- OFFSET 0 keeps the id in the index condition. A plain join might search by the token name alone.
     LATERAL (SELECT * FROM seourl
              WHERE tokenname = token.spelling AND tokenvalue BETWEEN wanted.id::text AND rpad(wanted.id::text, 254)
                AND rtrim(tokenname) = $2 AND rtrim(tokenvalue) = wanted.id::text OFFSET 0) url
JOIN seourlkeyword keyword USING (seourl_id)
WHERE keyword.status = 1
ORDER BY keyword.seourlkeyword_id
