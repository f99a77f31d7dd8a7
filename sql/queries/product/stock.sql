SELECT catentry_id, ffmcenter_id, store_id, quantity
FROM inventory WHERE catentry_id = ANY($1::bigint[]) AND store_id + 0 = ANY($2::bigint[])
ORDER BY catentry_id, ffmcenter_id, store_id
