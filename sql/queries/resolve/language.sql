SELECT 'rebuild', 'build', storeent_id::bigint FROM storelang WHERE language_id = ANY ($1::bigint[])
UNION
SELECT 'rebuild', 'build', store_id FROM store WHERE language_id = ANY ($1::bigint[])
