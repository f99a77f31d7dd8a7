-- part: chosen
-- $1 lists the chosen letters by number, id or name. NULL chooses every letter.
($1::text[] IS NULL OR ARRAY['#' || id, source_id::text, name] && $1::text[])

-- part: dropped
-- A dropped letter has no retry time. Its row stays, because its documents may still be wrong.
(source_id IS NOT NULL AND retry_at IS NULL)

-- name: among
SELECT source_id FROM tidelta.dead_letter WHERE kind = $1 AND source_id = ANY ($2::bigint[])

-- name: bury
-- The pause before a retry doubles from 10 seconds to an hour.
INSERT INTO tidelta.dead_letter AS letter (kind, source_id, name, reason, ticket, unwidened, retry_at)
VALUES ($1, $2, $3, $4, $5, $6, now() + interval '10 seconds')
ON CONFLICT (kind, source_id) DO UPDATE
SET name = excluded.name, reason = excluded.reason, ticket = greatest(letter.ticket, excluded.ticket), attempts = letter.attempts + 1,
    unwidened = letter.unwidened OR excluded.unwidened,
    retry_at = now() + least(interval '10 seconds' * 2 ^ least(letter.attempts, 10), interval '1 hour')
RETURNING attempts

-- name: bury_record
INSERT INTO tidelta.dead_letter (kind, name, reason, record) VALUES ('record', $1, $2, $3) ON CONFLICT DO NOTHING

-- name: clear
DELETE FROM tidelta.dead_letter WHERE kind = $1 AND source_id = ANY ($2::bigint[]) AND ticket < $3 AND NOT unwidened

-- name: count
SELECT count(*) FROM tidelta.dead_letter WHERE NOT {{template "dead/dropped"}}

-- name: dropped_summary
SELECT count(*) AS count, coalesce(min(name), '') AS example FROM tidelta.dead_letter WHERE {{template "dead/dropped"}}

-- name: drop
-- A record that is not an event has no documents, so its letter is deleted outright.
WITH records AS (
    DELETE FROM tidelta.dead_letter WHERE source_id IS NULL AND {{template "dead/chosen"}} RETURNING id
), things AS (
    UPDATE tidelta.dead_letter SET retry_at = NULL
    WHERE source_id IS NOT NULL AND retry_at IS NOT NULL AND {{template "dead/chosen"}} RETURNING id
)
SELECT (SELECT count(*) FROM records) + (SELECT count(*) FROM things)

-- name: list
SELECT id AS number, kind, source_id, name, reason, attempts, since, retry_at FROM tidelta.dead_letter
WHERE NOT {{template "dead/dropped"}} ORDER BY id LIMIT $1

-- name: retry
-- If $2 is true, only the letters that are due are retried. The next retry is scheduled too, in case this retry is lost.
WITH chosen AS (
    UPDATE tidelta.dead_letter SET retry_at = now() + interval '1 hour'
    WHERE source_id IS NOT NULL AND {{template "dead/chosen"}} AND (NOT $2 OR retry_at <= now())
    RETURNING kind, source_id, unwidened
), reported AS (
    INSERT INTO tidelta.outbox (subject, keys, action, cause)
    SELECT kind, array_agg(source_id), CASE WHEN unwidened THEN 'U' ELSE 'build' END, 'retry'
    FROM chosen GROUP BY kind, unwidened, source_id >> 10
)
SELECT count(*) FROM chosen

-- name: revive
UPDATE tidelta.dead_letter SET retry_at = now() WHERE {{template "dead/dropped"}}

-- name: of
SELECT id AS number, kind, source_id, name, reason, attempts, since, retry_at FROM tidelta.dead_letter WHERE kind = $1 AND source_id = $2

-- name: widened
-- The id's dependents have been found, so the next retry only builds the id, and clears the letter if that succeeds.
UPDATE tidelta.dead_letter SET unwidened = false, retry_at = now() WHERE kind = $1 AND source_id = ANY ($2::bigint[]) AND unwidened
