-- The pause before a retry doubles from 10 seconds to an hour.
INSERT INTO tidelta.dead_letter AS letter (kind, source_id, name, reason, ticket, retry_at)
VALUES ($1, $2, $3, $4, $5, now() + interval '10 seconds')
ON CONFLICT (kind, source_id) DO UPDATE
SET name = excluded.name, reason = excluded.reason, ticket = greatest(letter.ticket, excluded.ticket), attempts = letter.attempts + 1,
    retry_at = now() + least(interval '10 seconds' * 2 ^ least(letter.attempts, 10), interval '1 hour')
RETURNING attempts
