-- The stores that have one of `owner` on their path.
SELECT 'rebuild', 'build', store_id::bigint FROM owner
UNION
SELECT 'rebuild', 'build', store_id FROM storerel
WHERE streltyp_id = -4 AND state = 1 AND relatedstore_id IN (SELECT store_id FROM owner)
