-- name: note
INSERT INTO tidelta.harmed (store_id, kind, live, source_id, listing)
SELECT DISTINCT ON (id) $1::bigint, $2::text, $3::boolean, id, listing
FROM unnest($4::bigint[], $5::bytea[]) AS given (id, listing) ORDER BY id
ON CONFLICT (store_id, kind, source_id) DO UPDATE SET live = excluded.live, harmed_at = excluded.harmed_at

-- name: count
SELECT count(*) FROM (
    SELECT FROM tidelta.harmed
    WHERE store_id = $1 AND kind = $2 AND live = ANY (ARRAY[true, $3::boolean]) AND harmed_at > now() - $4::interval LIMIT $5) lately

-- name: count_let_through
SELECT count(*) FROM (
    SELECT FROM tidelta.harmed
    WHERE store_id = $1 AND kind = $2 AND live = ANY (ARRAY[true, false]) AND harmed_at > now() - $3::interval AND NOT EXISTS (
        SELECT FROM tidelta.deferred
        WHERE (deferred.kind, deferred.source_id, deferred.store_id) = (harmed.kind, harmed.source_id, harmed.store_id) AND state = 'deferred')
    LIMIT $4) lately

-- name: sample
-- The rows of the ids $3, and the share $4 of all rows.
SELECT source_id AS id, listing FROM tidelta.harmed
WHERE store_id = $1 AND kind = $2 AND (source_id = ANY ($3::bigint[]) OR (hashint8(source_id) & 1048575) < $4::float8 * 1048576)

-- name: forget
DELETE FROM tidelta.harmed WHERE store_id = $1

-- name: forget_all
DELETE FROM tidelta.harmed

-- name: expire
-- A store that is held keeps its rows, or the rest of a bad load would pass just by waiting.
DELETE FROM tidelta.harmed
WHERE harmed_at < now() - $1::interval AND store_id NOT IN (SELECT store_id FROM tidelta.brake WHERE harm IS NOT NULL)
