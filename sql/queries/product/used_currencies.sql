SELECT currency, true FROM listprice GROUP BY currency
UNION ALL
SELECT currency, false FROM offerprice GROUP BY currency
