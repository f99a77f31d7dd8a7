-- part: keywords
-- Each keyword with its token. `thing` is the id of the entry, category or page, or NULL if the token's value is no id.
(SELECT seourlkeyword_id AS id, keyword.seourl_id AS url, language_id AS language, storeent_id AS store,
        rtrim(urlkeyword) AS keyword, status, rtrim(tokenname) AS token, coalesce(rtrim(tokenvalue), '') AS value,
        CASE WHEN tokenvalue ~ '^(0|-?[1-9][0-9]{0,18}) *$'
             THEN CASE WHEN abs(tokenvalue::numeric) <= 9223372036854775807 THEN tokenvalue::bigint END END AS thing
 FROM seourlkeyword keyword JOIN seourl ON seourl.seourl_id = keyword.seourl_id
 WHERE rtrim(tokenname) IN ('ProductToken', 'CategoryToken', 'StaticPagesToken'))

-- part: spellings
-- The column may be padded with spaces, so a keyword is looked up as given, trimmed and fully padded.
ARRAY[urlkeyword, rtrim(urlkeyword), rpad(urlkeyword, 254)]

-- part: among_wanted
-- Whether the given column is one of the spellings in `wanted`. ANY can use an index. Without an index, the hashed IN is
-- tested first, and saves comparing each row with each spelling.
({{.}} IN (SELECT spelling FROM wanted)) IS TRUE AND {{.}} = ANY(ARRAY(SELECT spelling FROM wanted))

-- part: involved
-- For WITH RECURSIVE: the keywords that affect the documents of the keywords $1. These are the keywords with the same text,
-- the redirect targets, and every other keyword of the same SEOURL rows.
wanted (spelling) AS (
    SELECT unnest({{template "url/spellings"}}) FROM seourlkeyword WHERE seourlkeyword_id = ANY($1::bigint[])
), sharing AS (
    SELECT seourlkeyword_id AS id, rtrim(urlkeyword) AS keyword FROM seourlkeyword WHERE {{template "url/among_wanted" "urlkeyword"}}
), {{template "url/chain"}}, involved AS (
    SELECT keyword.*
    FROM (SELECT DISTINCT seourl_id FROM seourlkeyword
          WHERE seourlkeyword_id = ANY(ARRAY(SELECT id FROM sharing UNION SELECT target FROM chain))) thing,
         LATERAL (SELECT * FROM {{template "url/keywords"}} keyword WHERE url = thing.seourl_id OFFSET 0) keyword
)

-- part: chain
-- For WITH RECURSIVE: the redirects that lead on from the keywords $1.
chain (id, source, target) AS (
    SELECT seoredirect_id, seourlkwd_id_orig, seourlkwd_id_new FROM seoredirect WHERE seourlkwd_id_orig = ANY($1::bigint[])
    UNION -- UNION drops repeats, so a loop of redirects ends
    SELECT seoredirect_id, seourlkwd_id_orig, seourlkwd_id_new
    FROM chain, LATERAL (SELECT * FROM seoredirect WHERE seourlkwd_id_orig = chain.target OFFSET 0) onward
)

-- part: of_things
-- CTEs that find the keywords of the ids in the caller's CTE `thing`, for the given token name. BETWEEN allows for padding
-- with spaces, and can still use the index.
token AS MATERIALIZED (
    SELECT '{{.}}' AS spelling UNION SELECT max(tokenname) FROM seourl WHERE tokenname BETWEEN '{{.}}' AND rpad('{{.}}', 254)
), of_things (id, place) AS (
    SELECT seourlkeyword_id, thing.place
    FROM token, thing,
         LATERAL (SELECT seourl_id FROM seourl
                  WHERE tokenname = token.spelling AND tokenvalue BETWEEN thing.id::text AND rpad(thing.id::text, 254)
                    AND rtrim(tokenvalue) = thing.id::text OFFSET 0) url,
         LATERAL (SELECT seourlkeyword_id FROM seourlkeyword WHERE seourl_id = url.seourl_id OFFSET 0) keyword
)

-- name: all
SELECT seourlkeyword_id AS id, rtrim(urlkeyword) AS name FROM seourlkeyword

-- name: count
-- Counts the URL documents of the store with the path $1, the static pages' path $2, the languages $3 and the default
-- language $4.
WITH counted AS MATERIALIZED (
    SELECT id, url, language, keyword, status IS NOT DISTINCT FROM 1 AS active,
           CASE WHEN store <> 0 THEN array_position(path, store::bigint) END AS nearness
    FROM {{template "url/keywords"}} keyword,
         LATERAL (SELECT CASE token WHEN 'StaticPagesToken' THEN $2::bigint[] ELSE $1::bigint[] END AS path) chosen
    WHERE keyword.keyword <> '' AND store = ANY(path) AND CASE token
        WHEN 'ProductToken' THEN EXISTS (
            SELECT FROM catentry WHERE catentry_id = thing AND markfordelete = 0
            AND (SELECT bool_or(storeent_id = ANY($1)) FROM storecent WHERE storecent.catentry_id = catentry.catentry_id) IS NOT false)
        WHEN 'CategoryToken' THEN EXISTS (
            SELECT FROM {{template "shared/categories"}} category
            WHERE catgroup_id = thing AND NOT deleted AND (owners = '{}' OR owners::bigint[] && $1))
        ELSE true END
), offered AS (
    SELECT id, language::bigint, keyword, active, nearness FROM counted WHERE language = ANY($3::bigint[])
    UNION ALL
    SELECT id, other, keyword, active, nearness FROM counted, unnest($3::bigint[]) other
    WHERE language = $4::bigint AND other <> $4
      AND NOT EXISTS (SELECT FROM counted own WHERE own.url = counted.url AND own.language = other AND own.active)
)
SELECT count(*) AS documents, count(DISTINCT id) AS sources
FROM (SELECT DISTINCT ON (language, keyword COLLATE "C") id FROM offered
      ORDER BY language, keyword COLLATE "C", active DESC, nearness, id) winner

-- name: has_definitions
SELECT true FROM seopagedefovr LIMIT 1

-- name: involved_keywords
WITH RECURSIVE {{template "url/involved"}}
SELECT id, url, language, store, keyword, status, token, value, thing AS token_id FROM involved ORDER BY id

-- name: of_entry
WITH thing (id, place) AS (SELECT $1::bigint, 1), {{template "url/of_things" "ProductToken"}}
SELECT id FROM of_things ORDER BY id

-- name: page_definitions
-- The page definitions of the objects $1, whatever their object type.
WITH wanted (spelling) AS (SELECT unnest(ARRAY[object, rpad(object, 64)]) FROM unnest($1::text[]) object)
SELECT seopagedef_id AS id, storeent_id AS store, pagename AS page, objecttype AS type, rtrim(object_id) AS object,
       apply_to_child <> 0 AS inherited
FROM (SELECT * FROM seopagedefovr WHERE {{template "url/among_wanted" "object_id"}} OFFSET 0) override
JOIN seopagedef USING (seopagedef_id)
ORDER BY seopagedefovr_id

-- name: page_texts
SELECT seopagedef_id AS of, language_id AS language, title, meta_desc AS description, meta_keyword AS keyword, image_alt_desc AS image
FROM seopagedefdesc WHERE seopagedef_id = ANY($1::bigint[])

-- name: page_stores
SELECT store_id AS store, relatedstore_id AS related FROM storerel
WHERE streltyp_id = -11 AND state = 1 AND store_id = ANY($1::bigint[])
ORDER BY sequence, relatedstore_id

-- name: products
-- The relations from the entries $1 up to their products.
SELECT catentry_id_parent AS parent, catentry_id_child AS child, catreltype_id AS type, sequence, quantity
FROM catentrel WHERE catentry_id_child = ANY($1::bigint[]) AND catreltype_id IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')

-- name: redirects
WITH RECURSIVE {{template "url/chain"}}
SELECT source, target FROM chain ORDER BY id

-- name: static_pages
SELECT plpage_id AS id, adminname AS name FROM plpage WHERE plpage_id = ANY($1::bigint[])

-- name: store_names
SELECT storeent_id AS of, language_id AS language, displayname AS name, description
FROM storeentds WHERE storeent_id = ANY($1::bigint[])
