SELECT catentry_id, member_id, btrim(catenttype_id), partnumber, coalesce(mfpartnumber, ''), coalesce(mfname, ''),
       buyable <> 0, nullif(btrim(state), '') <> '0',
       -- Infinity cannot be fetched, and the last years that a timestamp holds cannot be cast.
       CASE WHEN startdate BETWEEN '0001-12-30 BC' AND '10000-01-02' THEN startdate::timestamptz END,
       CASE WHEN enddate BETWEEN '0001-12-30 BC' AND '10000-01-02' THEN enddate::timestamptz END,
       markfordelete <> 0,
       ARRAY(SELECT storeent_id FROM storecent WHERE storecent.catentry_id = catentry.catentry_id)
FROM catentry WHERE catentry_id = ANY($1::bigint[])
