SELECT count(*) AS "total.contracts" FROM contract WHERE state = 3
