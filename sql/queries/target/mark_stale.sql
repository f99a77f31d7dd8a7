-- An incoming index is marked too, since it may have been filled before the change. The index of
-- stores always is: it may hold a store that came and went before it had indexes of its own.
UPDATE tidelta.target
SET stale_since = coalesce(stale_since, clock_timestamp()),
    stale_reason = coalesce(nullif(stale_reason, ''), $2),
    stale_force = stale_force OR $3
WHERE state IN ('incoming', 'serving') AND ($1::bigint[] IS NULL OR store_id = ANY ($1::bigint[]) OR kind = 'store')
