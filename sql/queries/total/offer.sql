SELECT count(*) AS "total.offers" FROM offer
WHERE published <> 0 AND coalesce(startdate <= now(), true) AND coalesce(now() < enddate, true)
