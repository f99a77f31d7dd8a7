WITH expired AS (DELETE FROM tidelta.instance WHERE seen_at < now() - interval '1 hour' AND id <> $1)
INSERT INTO tidelta.instance VALUES ($1, $2, $3, $4, now())
ON CONFLICT (id) DO UPDATE SET troubles = excluded.troubles, seen_at = excluded.seen_at
