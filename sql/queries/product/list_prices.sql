-- If two currencies differ only in case, the last wins, as the first does among offers.
SELECT catentry_id, currency, trim_scale(listprice)::text
FROM listprice WHERE catentry_id = ANY($1::bigint[]) AND listprice <> 'NaN'
ORDER BY currency COLLATE "C" DESC
