-- Every offer of the entries $1, whether or not it counts at $2, with what may speak against it.
SELECT offer.offer_id, offer.catentry_id, offer.tradeposcn_id, coalesce(price.currency, ''), coalesce(trim_scale(price.price)::text, ''),
       offer.published = 0,
       CASE WHEN offer.startdate > $2::timestamptz THEN offer.startdate::text ELSE '' END,
       CASE WHEN offer.enddate <= $2::timestamptz THEN offer.enddate::text ELSE '' END,
       CASE WHEN offer.minimumquantity > 1 THEN offer.minimumquantity::text ELSE '' END
FROM offer LEFT JOIN offerprice price ON price.offer_id = offer.offer_id
WHERE offer.catentry_id = ANY($1::bigint[])
ORDER BY offer.catentry_id, offer.offer_id, price.currency
