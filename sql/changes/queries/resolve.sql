-- part: attached_entries
SELECT DISTINCT 'product' AS subject, 'build' AS action, bigintobject_id AS id FROM atchrel WHERE bigintobject_id IS NOT NULL

-- part: stores_using
-- Rebuilds the stores whose path includes a store in `owner`. Store 0 is on every path.
SELECT 'rebuild' AS subject, 'build' AS action, store_id::bigint AS id FROM owner
UNION
SELECT 'rebuild', 'build', store_id FROM storerel
WHERE streltyp_id = -4 AND state = 1 AND relatedstore_id IN (SELECT store_id FROM owner)
UNION
SELECT 'rebuild', 'build', store_id FROM store WHERE 0 IN (SELECT store_id FROM owner)

-- name: allowed_value
{{template "resolve/value"}}

-- name: asset
{{template "resolve/attached_entries"}} AND atchtgt_id IN (SELECT atchtgt_id FROM atchast WHERE atchast_id = ANY ($1::bigint[]))

-- name: attachment
{{template "resolve/attached_entries"}} AND atchtgt_id = ANY ($1::bigint[])

-- name: attachment_owner
{{template "resolve/attached_entries"}} AND atchobjtyp_id = ANY ($1::bigint[])

-- name: attachment_relation
{{template "resolve/attached_entries"}} AND atchrel_id = ANY ($1::bigint[])

-- name: attachment_usage
{{template "resolve/attached_entries"}} AND atchrlus_id = ANY ($1::bigint[])

-- name: attribute_document
SELECT 'attribute' AS subject, 'build' AS action, unnest($1::bigint[]) AS id

-- name: catalog_identifier
WITH owner (store_id) AS (SELECT storeent_id FROM storecat WHERE catalog_id = ANY ($1::bigint[]))
{{template "resolve/stores_using"}}

-- name: category_facets
-- The facet settings of category 0 apply to every category.
SELECT 'category' AS subject, 'build' AS action, unnest($1::bigint[]) AS id
UNION
SELECT 'category', 'build', id FROM ({{template "category/all"}}) known WHERE 0 = ANY ($1::bigint[])

-- name: everything
SELECT DISTINCT 'rebuild' AS subject, 'build' AS action, store_id AS id FROM tidelta.target WHERE $1::bigint[] IS NOT NULL

-- name: facet
SELECT DISTINCT 'attribute' AS subject, 'build' AS action, coalesce(attr_id, srchattr_id) AS id FROM facet WHERE facet_id = ANY ($1::bigint[])

-- name: faceted_attribute
-- A product's document lists its values of each attribute that has a facet.
SELECT 'attribute' AS subject, 'U' AS action, unnest($1::bigint[]) AS id
UNION
SELECT 'category', 'build', catgpenrel.catgroup_id
FROM catentryattr JOIN catgpenrel USING (catentry_id)
WHERE catentryattr.attr_id = ANY ($1::bigint[])

-- name: language
SELECT 'rebuild' AS subject, 'build' AS action, storeent_id::bigint AS id FROM storelang WHERE language_id = ANY ($1::bigint[])
UNION
SELECT 'rebuild', 'build', store_id FROM store WHERE language_id = ANY ($1::bigint[])
UNION
SELECT 'rebuild', 'build', storeent_id FROM langpair WHERE language_id_alt = ANY ($1::bigint[])

-- name: master_catalog
{{template "resolve/catalog_identifier"}}

-- name: offer
-- A deleted offer is not found here, but the deletion of its OFFER row has reported its entry.
SELECT DISTINCT 'product' AS subject, 'U' AS action, catentry_id AS id FROM offer WHERE offer_id = ANY ($1::bigint[])

-- name: price_list
WITH owner AS (
    SELECT store_id FROM catgrptpc WHERE tradeposcn_id = ANY ($1::bigint[])
    UNION SELECT storeent_id FROM storetpc WHERE tradeposcn_id = ANY ($1::bigint[])
)
{{template "resolve/stores_using"}}

-- name: price_list_usage
WITH owner (store_id) AS (SELECT storeent_id FROM storetpc WHERE sttpcusg_id = ANY ($1::bigint[]))
{{template "resolve/stores_using"}}

-- name: seo_url
SELECT * FROM (
    {{- $first := true}}{{range tables}}{{if eq .Name "seourl"}}{{range .Reports}}{{if eq .Subject "product" "category"}}
    {{if not $first}}UNION ALL {{end}}{{$first = false -}}
    SELECT '{{.Subject}}' AS subject, 'build' AS action, {{.Key}} AS id FROM seourl WHERE seourl_id = ANY ($1::bigint[])
    {{- end}}{{end}}{{end}}{{end}}
) token
WHERE id IS NOT NULL

-- name: store_path
WITH owner (store_id) AS (SELECT unnest($1::bigint[]))
{{template "resolve/stores_using"}}

-- name: unit
SELECT 'attribute' AS subject, 'build' AS action, attr_id AS id FROM attr WHERE $1::bigint[] IS NOT NULL
UNION
-- A product's document names the units of its attribute values.
SELECT 'attribute', 'U', attr_id FROM attrval WHERE attrval_id IN (SELECT attrval_id FROM attrvaldesc WHERE qtyunit_id <> '')

-- name: value
SELECT 'attribute' AS subject, 'build' AS action, attr_id AS id FROM attrval WHERE attrval_id = ANY ($1::bigint[])
UNION
SELECT 'product', 'U', catentry_id FROM catentryattr WHERE attrval_id = ANY ($1::bigint[])

-- part: all_static_pages
SELECT 'url' AS subject, 'build' AS action, seourlkeyword_id AS id FROM seourl JOIN seourlkeyword USING (seourl_id)
WHERE tokenname BETWEEN 'StaticPagesToken' AND rpad('StaticPagesToken', 254)

-- part: all_urls
SELECT DISTINCT 'rebuild.url' AS subject, 'build' AS action, store_id AS id FROM tidelta.target

-- name: page_definition
-- A deleted page definition is not found here, but its SEOPAGEDEFOVR rows have reported their objects.
WITH object AS (SELECT * FROM seopagedefovr WHERE seopagedef_id = ANY($1::bigint[]))
SELECT * FROM (
    SELECT CASE objecttype WHEN 'CatalogEntry' THEN 'product' ELSE 'category' END AS subject, 'U' AS action, {{idIn "object_id"}} AS id
    FROM object WHERE objecttype IN ('CatalogEntry', 'CatalogGroup')) thing
WHERE id IS NOT NULL
UNION {{template "resolve/all_static_pages"}} AND EXISTS (SELECT FROM object WHERE objecttype = 'Content')
UNION {{template "resolve/all_urls"}} WHERE EXISTS (SELECT FROM object WHERE rtrim(object_id) = '0')

-- name: default_page_definition
{{template "resolve/all_urls"}} WHERE $1::bigint[] IS NOT NULL

-- name: static_page
{{template "resolve/all_static_pages"}} AND $1::bigint[] IS NOT NULL

-- name: store_pages
SELECT 'rebuild.url' AS subject, 'build' AS action, unnest($1::bigint[]) AS id

-- name: seo_token
SELECT 'url' AS subject, 'U' AS action, seourlkeyword_id AS id FROM seourlkeyword WHERE seourl_id = ANY($1::bigint[])

-- name: contract_family
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    SELECT trading_id AS id FROM trading WHERE reftrading_id = ANY($1::bigint[])) found

-- name: term
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    SELECT DISTINCT trading_id AS id FROM termcond WHERE termcond_id = ANY($1::bigint[])) found

-- name: filter
-- In this query and the ones below, a deleted part of a filter or a rule is not found. Its deletion has reported the part
-- that it belonged to.
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_filters"}} = ANY($1::bigint[])) found

-- name: filter_category
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_filters"}} IN (SELECT catfilter_id FROM cfcatgroup WHERE cfcatgroup_id = ANY($1::bigint[]))) found

-- name: condition_group
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_filters"}} IN (
        SELECT catfilter_id FROM cfcondgrp JOIN cfcatgroup USING (cfcatgroup_id) WHERE cfcondgrp_id = ANY($1::bigint[]))) found

-- name: condition
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_filters"}} IN (
        SELECT catfilter_id FROM cfcond JOIN cfcondgrp USING (cfcondgrp_id) JOIN cfcatgroup USING (cfcatgroup_id) WHERE cfcond_id = ANY($1::bigint[]))) found

-- name: product_set
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_filters"}} IN (SELECT catfilter_id FROM cfproductset WHERE productset_id = ANY($1::bigint[]))) found

-- name: price_rule
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_rules"}} = ANY($1::bigint[])) found

-- name: rule_element
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_rules"}} IN (SELECT pricerule_id FROM prelement WHERE prelement_id = ANY($1::bigint[]))) found

-- name: element_template
SELECT 'contract' AS subject, 'U' AS action, id FROM (
    {{template "contracts/with_rules"}} IN (SELECT pricerule_id FROM prelement WHERE preletemplate_id = ANY($1::bigint[]))) found
