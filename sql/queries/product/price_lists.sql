SELECT DISTINCT catgrptpc.store_id, tradeposcn_id
FROM catgrptpc JOIN tradeposcn USING (tradeposcn_id)
WHERE catgrptpc.store_id = ANY($1::bigint[]) AND tradeposcn.type = 'S' AND tradeposcn.markfordelete = 0
