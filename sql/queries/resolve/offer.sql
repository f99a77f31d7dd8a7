-- A deleted offer leads nowhere, but its own row has reported its entry.
SELECT DISTINCT 'product', 'U', catentry_id FROM offer WHERE offer_id = ANY ($1::bigint[])
