-- The links that URL documents are built from. The child is always a keyword's id.
--
--   e, g, s  the parent is its entry, its category, or the SEOURL row of its static page
--   k        the parent is a hash of its text; recorded only for a text that several keywords have
--   r        the parent is the keyword that it redirects to

-- part: to_thing
-- The columns of the link from a row of url/keywords to its entry, category or static page.
CASE token WHEN 'StaticPagesToken' THEN url ELSE thing END AS parent, id AS child,
CASE token WHEN 'ProductToken' THEN 'e' WHEN 'CategoryToken' THEN 'g' ELSE 's' END::"char" AS kind

-- part: current_links
(SELECT {{template "url/to_thing"}} FROM {{template "url/keywords"}} keyword
 UNION ALL SELECT hashtextextended(rtrim(urlkeyword), 0), seourlkeyword_id, 'k'::"char" FROM seourlkeyword
 UNION ALL SELECT seourlkwd_id_new, seourlkwd_id_orig, 'r'::"char" FROM seoredirect)

-- part: ends_of_dropped
-- Selects the URL keywords that a link in `dropped` could have led to. A link of the hierarchy counts, because a category's
-- page says whether the category has children.
SELECT 'url', 'U', link.child FROM dropped
JOIN tidelta.link ON link.parent = dropped.parent AND link.kind = CASE dropped.kind WHEN 'h' THEN 'g' ELSE dropped.kind END
WHERE dropped.kind IN ('e', 'g', 's', 'k', 'r', 'h')

-- part: reach_entries
-- Returns the current and recorded URL keywords of the entries in `head`, and of their variants and items.
thing (id, place) AS (
    SELECT id, min(place) FROM (
        TABLE head
        UNION ALL SELECT child, place FROM head, LATERAL (
            SELECT * FROM {{template "links/known"}} link WHERE parent = head.id AND kind = 'i' OFFSET 0) link) family
    GROUP BY id
), {{template "url/of_things" "ProductToken"}}, reached AS (
    SELECT * FROM of_things
    UNION ALL SELECT child, place FROM thing, LATERAL (SELECT * FROM tidelta.link WHERE parent = thing.id AND kind = 'e' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- part: reach_categories
-- Returns the current and recorded URL keywords of the categories in `thing`.
{{template "url/of_things" "CategoryToken"}}, reached AS (
    SELECT * FROM of_things
    UNION ALL SELECT child, place FROM thing, LATERAL (SELECT * FROM tidelta.link WHERE parent = thing.id AND kind = 'g' OFFSET 0) link
)
{{template "dependents/once_each"}}

-- part: linked_alike
-- Selects the keywords that share a parent with a keyword in `known`, by recorded links of the given kinds.
SELECT alike.child, place
FROM (SELECT parent, kind, min(place) AS place FROM known, LATERAL (
          SELECT * FROM tidelta.link WHERE child = known.id AND kind IN ({{.}}) OFFSET 0) link
      GROUP BY parent, kind) own,
     LATERAL (SELECT * FROM tidelta.link WHERE parent = own.parent AND kind = own.kind OFFSET 0) alike

-- name: of_entries
WITH {{template "dependents/changed"}}, head AS (SELECT * FROM changed), {{template "url/reach_entries"}}

-- name: of_placed_entries
-- An entry's page shows its categories only through a page definition, so without SEOPAGEDEFOVR rows no entry is reached.
WITH {{template "dependents/changed"}}, head (id, place) AS (
    SELECT child, min(place) FROM {{template "dependents/below" "'p'"}} link
    WHERE EXISTS (SELECT FROM seopagedefovr)
    GROUP BY child
), {{template "url/reach_entries"}}

-- name: of_categories
WITH {{template "dependents/changed"}}, thing AS (SELECT * FROM changed), {{template "url/reach_categories"}}

-- name: of_parent_categories
WITH {{template "dependents/changed"}}, thing (id, place) AS (
    SELECT parent, place FROM {{template "dependents/above" "'h'"}} link
), {{template "url/reach_categories"}}

-- name: of_keywords
-- Finds the keywords that depend on changed keywords. The keywords of an entry or category decide whether it falls back to
-- the default language, and so affect each other and the keywords with the same text. A redirect shows the keyword at the
-- end of its chain.
WITH RECURSIVE {{template "dependents/changed"}}, sibling (id, place) AS (
    SELECT * FROM changed
    UNION SELECT seourlkeyword_id, place
    FROM (SELECT seourl_id, min(place) AS place FROM changed, LATERAL (
              SELECT * FROM seourlkeyword WHERE seourlkeyword_id = changed.id OFFSET 0) keyword
          GROUP BY seourl_id) thing,
         LATERAL (SELECT * FROM seourlkeyword WHERE seourl_id = thing.seourl_id OFFSET 0) keyword
    UNION (WITH known AS (TABLE changed) {{template "url/linked_alike" "'e', 'g', 's'"}})
), wanted (spelling, place) AS (
    SELECT spelling, min(place)
    FROM sibling, LATERAL (SELECT * FROM seourlkeyword WHERE seourlkeyword_id = sibling.id OFFSET 0) keyword,
         unnest({{template "url/spellings"}}) spelling
    GROUP BY spelling
), redirected (id, place) AS (
    SELECT * FROM changed
    UNION
    SELECT source, place FROM redirected, LATERAL (
        SELECT seourlkwd_id_orig AS source FROM seoredirect WHERE seourlkwd_id_new = redirected.id
        UNION ALL SELECT child FROM tidelta.link WHERE parent = redirected.id AND kind = 'r' OFFSET 0) link
), reached AS (
    SELECT * FROM sibling
    UNION ALL SELECT * FROM redirected
    UNION ALL SELECT * FROM (
        SELECT id, min(place) OVER (PARTITION BY spelling) -- a join would compare every pair of keywords
        FROM (SELECT NULL::bigint AS id, spelling, place FROM wanted
              UNION ALL SELECT seourlkeyword_id, urlkeyword, NULL FROM seourlkeyword
                        WHERE {{template "url/among_wanted" "urlkeyword"}}) spelt) sharing
    WHERE id IS NOT NULL
    UNION ALL (WITH known AS (TABLE sibling) {{template "url/linked_alike" "'k'"}})
)
{{template "dependents/once_each"}}

-- name: unrecorded
WITH RECURSIVE {{template "url/involved"}}, asked AS (
    SELECT token, thing FROM involved WHERE id = ANY($1::bigint[])
), up AS (
    SELECT * FROM {{template "links/current"}} link
    WHERE child = ANY(ARRAY(SELECT thing FROM asked WHERE token = 'ProductToken')) AND kind IN ('i', 'p')
), used AS (
    SELECT * FROM up
    UNION ALL SELECT link.* FROM (SELECT DISTINCT parent AS id FROM up WHERE kind = 'i') product, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = id AND kind = 'p' OFFSET 0) link
    UNION ALL SELECT * FROM {{template "links/current"}} link
              WHERE parent = ANY(ARRAY(SELECT thing FROM asked WHERE token = 'CategoryToken')) AND kind = 'h'
    UNION ALL SELECT * FROM (SELECT {{template "url/to_thing"}} FROM involved) link WHERE parent IS NOT NULL
    UNION ALL SELECT hashtextextended(keyword, 0), unnest(array_agg(id)), 'k' FROM sharing GROUP BY keyword HAVING count(*) > 1
    UNION ALL SELECT target, source, 'r' FROM chain
), above (id) AS (
    SELECT parent FROM used WHERE kind = 'p' UNION SELECT thing FROM asked WHERE token = 'CategoryToken'
)
{{template "links/unrecorded"}}
