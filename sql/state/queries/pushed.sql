-- name: upsert
-- Fails the transaction, by dividing by zero, if another store has pushed one of the ids. The rows are locked in order of
-- id, so two requests cannot deadlock.
WITH upserted AS (
    INSERT INTO tidelta.pushed_category AS pushed (catgroup_id, store_id, identifier)
    SELECT id, $1, nullif(identifier, '') FROM unnest($2::bigint[], $3::text[]) AS given (id, identifier) ORDER BY id
    ON CONFLICT (catgroup_id) DO UPDATE SET identifier = excluded.identifier WHERE pushed.store_id = excluded.store_id
    RETURNING 1
)
SELECT 1 / (count(*) = cardinality($2::bigint[]))::integer FROM upserted

-- name: clear
WITH descriptions AS (DELETE FROM tidelta.pushed_description WHERE catgroup_id = ANY($1::bigint[]))
DELETE FROM tidelta.pushed_parent WHERE catgroup_id = ANY($1::bigint[])

-- name: delete
-- Fails the transaction, by dividing by zero, unless the store has pushed the category.
WITH deleted AS (DELETE FROM tidelta.pushed_category WHERE store_id = $1 AND catgroup_id = $2 RETURNING 1)
SELECT 1 / count(*) FROM deleted

-- name: describe
INSERT INTO tidelta.pushed_description (catgroup_id, language_id, name, shortdescription, longdescription, keyword, thumbnail, fullimage, published)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9::boolean::integer)

-- name: place
INSERT INTO tidelta.pushed_parent (catgroup_id, catalog_id, parent_id, sequence) VALUES ($1, $2, $3, $4)
