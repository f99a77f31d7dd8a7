SELECT count(DISTINCT storelang.language_id) AS "total.supported.languages"
FROM storelang JOIN store ON store.store_id = storelang.storeent_id
WHERE store.storetype IN ('MHS', 'BMH')
