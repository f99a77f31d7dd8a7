-- part: last_ticket
-- No ticket so far is higher, and each later one is.
greatest((SELECT last_value FROM tidelta.ticket), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)

-- name: plan
-- A prepared plan may date from when the ledger was nearly empty, and a rebuild fills it in minutes.
SELECT set_config('enable_seqscan', 'off', true) IS NOT NULL

-- name: claim
-- Returns the claims that the ticket $1 has won. They are made in key order, so that two batches cannot deadlock.
WITH lowest AS (SELECT ticket FROM tidelta.ledger WHERE ledger_key = 0 AND source_id = 0)
INSERT INTO tidelta.ledger AS kept (ledger_key, source_id, ticket, digests)
SELECT wanted.ledger_key, wanted.source_id, $1::bigint, coalesce(wanted.digests, '')
FROM unnest($2::integer[], $3::bigint[], $4::bytea[]) AS wanted (ledger_key, source_id, digests)
WHERE $1::bigint > (SELECT ticket FROM lowest)
ORDER BY 1, 2
ON CONFLICT (ledger_key, source_id) DO UPDATE
SET ticket = excluded.ticket, digests = excluded.digests, confirmed = kept.confirmed AND kept.digests = excluded.digests,
    superseded = CASE WHEN kept.confirmed AND kept.digests <> excluded.digests THEN kept.digests ELSE '' END
WHERE kept.ticket <= excluded.ticket
RETURNING ledger_key AS key, source_id AS id, confirmed, superseded, (SELECT ticket FROM lowest) AS floor

-- name: overtaken
-- Those of some claims that a ticket above $1 has both won and confirmed.
SELECT kept.ledger_key AS key, kept.source_id AS id
FROM unnest($2::integer[], $3::bigint[]) AS wanted (ledger_key, source_id), LATERAL (
    SELECT * FROM tidelta.ledger WHERE (ledger_key, source_id) = (wanted.ledger_key, wanted.source_id) OFFSET 0) kept
WHERE kept.ticket > $1 AND kept.confirmed

-- name: set_floor
INSERT INTO tidelta.ledger (ledger_key, source_id, ticket) VALUES (0, 0, {{template "ledger/last_ticket"}}) ON CONFLICT DO NOTHING

-- name: confirm
-- A row that is locked is being claimed. Leaving it unconfirmed costs a write at most.
UPDATE tidelta.ledger SET confirmed = true, superseded = ''
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM tidelta.ledger WHERE ledger_key = $2 AND source_id = ANY ($3::bigint[]) AND ticket = $1 FOR UPDATE SKIP LOCKED))

-- name: prune
-- Removes up to $1 rows of keys that nothing is written under any more, once no batch can be as old as they are.
-- The recursion skips from one key to the next.
WITH RECURSIVE used (ledger_key) AS (
    SELECT 0
    UNION ALL
    SELECT (SELECT min(ledger_key) FROM tidelta.ledger WHERE ledger.ledger_key > used.ledger_key)
    FROM used WHERE ledger_key IS NOT NULL
), unused AS (
    SELECT ledger_key FROM used WHERE ledger_key > 0
    EXCEPT SELECT ledger_key FROM tidelta.target WHERE state IN ('incoming', 'serving')
)
DELETE FROM tidelta.ledger WHERE ctid = ANY (ARRAY(
    SELECT aged.ctid FROM unused, LATERAL (
        SELECT ctid FROM tidelta.ledger
        WHERE ledger.ledger_key = unused.ledger_key AND ticket < (extract(epoch FROM now() - interval '10 minutes') * 1000000)::bigint
        LIMIT $1) aged
    LIMIT $1))
