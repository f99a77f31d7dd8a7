-- The prices of the entries $1 in the lists $2 that hold at $3 for a single piece.
SELECT offer.offer_id, offer.catentry_id, offer.tradeposcn_id, price.currency, trim_scale(price.price)::text
FROM offer,
     LATERAL (SELECT currency, price FROM offerprice WHERE offer_id = offer.offer_id AND price <> 'NaN' OFFSET 0) price
WHERE offer.catentry_id = ANY($1::bigint[]) AND offer.tradeposcn_id + 0 = ANY($2::bigint[])
  AND offer.published <> 0 AND coalesce(offer.minimumquantity, 1) <= 1
  AND coalesce(offer.startdate <= $3::timestamptz, true) AND coalesce($3::timestamptz < offer.enddate, true)
ORDER BY offer.precedence DESC, offer.offer_id DESC, price.currency COLLATE "C"
