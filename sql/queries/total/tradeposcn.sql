SELECT count(*) AS "total.pricelists" FROM tradeposcn
