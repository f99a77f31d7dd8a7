-- The queries product, category, catalog and store give the names of the ids $1, in the language $2 if possible.

-- name: product
SELECT DISTINCT ON (described.catentry_id) described.catentry_id AS id, described.name::text AS name
FROM catentdesc described
WHERE described.catentry_id = ANY($1::bigint[]) AND described.name <> ''
ORDER BY described.catentry_id, described.language_id <> $2::bigint, described.language_id DESC

-- name: category
SELECT DISTINCT ON (category.catgroup_id) category.catgroup_id AS id, coalesce(nullif(described.name::text, ''), category.identifier, '') AS name
FROM {{template "shared/categories"}} category
LEFT JOIN catgrpdesc described ON described.catgroup_id = category.catgroup_id
WHERE category.catgroup_id = ANY($1::bigint[])
ORDER BY category.catgroup_id, described.language_id <> $2::bigint, described.language_id DESC

-- name: catalog
SELECT DISTINCT ON (described.catalog_id) described.catalog_id AS id, described.name::text AS name
FROM catalogdsc described
WHERE described.catalog_id = ANY($1::bigint[]) AND described.name <> ''
ORDER BY described.catalog_id, described.language_id <> $2::bigint, described.language_id DESC

-- name: store
-- A store's name is its identifier, in every language.
SELECT storeent.storeent_id AS id, storeent.identifier::text AS name FROM storeent
WHERE storeent.storeent_id = ANY($1::bigint[]) AND $2::bigint IS NOT NULL

-- part: spellings
-- Every part number, identifier and name of the entries and categories.
(SELECT 'product' AS kind, entry.catentry_id AS id, rtrim(entry.partnumber) AS spelling FROM catentry entry
 UNION ALL
 SELECT 'product', described.catentry_id, described.name::text FROM catentdesc described
 UNION ALL
 SELECT 'product', override.catentry_id, override.name::text FROM catentdescovr override
 UNION ALL
 SELECT 'category', category.catgroup_id, category.identifier FROM {{template "shared/categories"}} category
 UNION ALL
 SELECT 'category', described.catgroup_id, described.name::text FROM catgrpdesc described)

-- part: identifier
-- The part number or identifier of the row `found`.
coalesce(CASE found.kind
    WHEN 'product' THEN (SELECT rtrim(entry.partnumber) FROM catentry entry WHERE entry.catentry_id = found.id)
    ELSE (SELECT category.identifier FROM {{template "shared/categories"}} category WHERE category.catgroup_id = found.id)
END, '')

-- name: few
-- Whether the shop has at most $1 part numbers, identifiers and names. The scan stops after that many rows.
SELECT NOT EXISTS (SELECT FROM {{template "title/spellings"}} known OFFSET $1::int)

-- name: containing
-- The inner LIMIT stops the scan early. It is four times $3, because one id can match by several of its names.
WITH found AS (
    SELECT first.kind, first.id, min(first.spelling) AS spelling
    FROM (SELECT * FROM {{template "title/spellings"}} known
          WHERE strpos(lower(known.spelling), lower($1::text)) > 0 AND $2::text IN ('', known.kind) LIMIT 4 * $3::int) first
    GROUP BY first.kind, first.id
), identified AS (
    SELECT found.*, {{template "title/identifier"}} AS identifier FROM found
)
SELECT kind, id, identifier, coalesce(nullif(spelling, identifier), '') AS name FROM identified ORDER BY kind DESC, identifier, id LIMIT $3::int
