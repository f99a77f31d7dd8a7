SELECT count(*) AS "total.offerprices" FROM offerprice
