SELECT store_id, relatedstore_id FROM storerel
WHERE streltyp_id = -4 AND state = 1
ORDER BY sequence, relatedstore_id
