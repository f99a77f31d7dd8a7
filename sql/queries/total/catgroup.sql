SELECT count(*) AS "total.categories" FROM catgroup
