-- name: note
-- The column "listing" keeps the document's fields from before its first harm. Only undamaged fields replace them.
WITH given AS (
    SELECT DISTINCT ON (id) * FROM unnest($3::bigint[], $4::bytea[], $5::boolean[]) AS harm (id, fields, intact) ORDER BY id
)
INSERT INTO tidelta.harmed (store_id, kind, source_id, listing)
SELECT $1, $2, id, fields FROM given
ON CONFLICT (store_id, kind, source_id) DO UPDATE
SET harmed_at = excluded.harmed_at,
    listing = CASE WHEN harmed.source_id IN (SELECT id FROM given WHERE intact) THEN excluded.listing ELSE harmed.listing END

-- name: count
SELECT count(*) FROM (SELECT FROM tidelta.harmed WHERE store_id = $1 AND kind = $2 AND harmed_at > $3 LIMIT $4) lately

-- name: sample
-- Returns the rows of the ids $3, and the fraction $4 of all rows, chosen by a hash of the id.
SELECT source_id AS id, listing AS before FROM tidelta.harmed
WHERE store_id = $1 AND kind = $2 AND (source_id = ANY ($3::bigint[]) OR (hashint8(source_id) & 1048575) < $4::float8 * 1048576)

-- name: forget
DELETE FROM tidelta.harmed WHERE store_id = $1

-- name: expire
-- A store that is held keeps its rows, or the rest of a bad load would pass just by waiting.
DELETE FROM tidelta.harmed WHERE harmed_at < now() - $1::interval AND store_id NOT IN (SELECT store_id FROM tidelta.brake)

-- name: set_share
WITH cleared AS (DELETE FROM tidelta.harmed_share WHERE store_id = $1 AND $2::float8 = 0)
INSERT INTO tidelta.harmed_share (store_id, share) SELECT $1, $2 WHERE $2 > 0
ON CONFLICT (store_id) DO UPDATE SET share = excluded.share

-- name: ask
INSERT INTO tidelta.harmed_share (store_id, share) VALUES ($1, 0) ON CONFLICT DO NOTHING

-- name: shares
SELECT store_id AS store, share FROM tidelta.harmed_share ORDER BY share DESC, store_id
