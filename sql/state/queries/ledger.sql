-- part: last_ticket
-- This value is at least as high as every ticket so far, and lower than every future ticket.
greatest((SELECT last_value FROM tidelta.ticket), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint)

-- name: plan
-- Forbids sequential scans. A cached plan may date from when the ledger was nearly empty, and a rebuild fills the ledger in
-- minutes.
SELECT set_config('enable_seqscan', 'off', true) IS NOT NULL

-- name: claim
-- Returns the claims that the ticket $1 has won. Rows are locked in key order, so two batches cannot deadlock.
-- Only a ticket above the one in the row (0, 0) may claim. If a crash has lost that row, every claim fails.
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
-- Returns the given rows that a ticket above $1 has claimed and confirmed.
SELECT kept.ledger_key AS key, kept.source_id AS id
FROM unnest($2::integer[], $3::bigint[]) AS wanted (ledger_key, source_id), LATERAL (
    SELECT * FROM tidelta.ledger WHERE (ledger_key, source_id) = (wanted.ledger_key, wanted.source_id) OFFSET 0) kept
WHERE kept.ticket > $1 AND kept.confirmed

-- name: set_floor
INSERT INTO tidelta.ledger (ledger_key, source_id, ticket) VALUES (0, 0, {{template "ledger/last_ticket"}}) ON CONFLICT DO NOTHING

-- name: confirm
-- Skips a locked row, which another batch is claiming. Leaving the row unconfirmed costs at most one more write.
UPDATE tidelta.ledger SET confirmed = true, superseded = ''
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM tidelta.ledger WHERE ledger_key = $2 AND source_id = ANY ($3::bigint[]) AND ticket = $1 FOR UPDATE SKIP LOCKED))

-- name: prune
-- Removes up to $1 rows of ledger keys that are out of use. A row stays for ten minutes, until no batch with an older
-- ticket can be running. The recursion lists the distinct keys by jumping along the primary key.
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
