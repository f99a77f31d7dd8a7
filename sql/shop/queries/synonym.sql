-- name: all
SELECT srchtermassoc_id AS id, NULL::text AS name FROM srchtermassoc

-- name: associations
SELECT srchtermassoc_id AS id, storeent_id AS store, language_id AS language, associationtype AS type
FROM srchtermassoc WHERE srchtermassoc_id = ANY($1::bigint[])

-- name: count
-- Counts the search term associations of the store with the path $1 and the languages $2.
SELECT count(*) AS documents, count(*) AS sources FROM srchtermassoc
WHERE storeent_id = ANY($1::bigint[]) AND language_id = ANY($2::bigint[]) AND associationtype BETWEEN 1 AND 4

-- name: terms
SELECT srchtermassoc_id AS association, type, term FROM srchterm WHERE srchtermassoc_id = ANY($1::bigint[])
