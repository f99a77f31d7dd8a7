SELECT count(DISTINCT tradeposcn_id) AS "total.offer.pricelists"
FROM catgrptpc JOIN tradeposcn USING (tradeposcn_id)
WHERE tradeposcn.type = 'S' AND tradeposcn.markfordelete = 0
