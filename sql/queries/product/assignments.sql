SELECT catentry_id, attr_id, attrval_id, btrim(usage)
FROM catentryattr WHERE catentry_id = ANY($1::bigint[])
ORDER BY catentry_id, sequence, attrval_id
