SELECT store.store_id, coalesce(store.language_id, 0), coalesce(storedef.contract_id, 0),
       storeent.identifier, coalesce(btrim(storeent.setccurr), '')
FROM store
JOIN storeent ON storeent.storeent_id = store.store_id
LEFT JOIN storedef ON storedef.store_id = store.store_id
WHERE storeent.markfordelete = 0 AND coalesce(store.storetype, '') NOT IN ('CPS', 'MPS', 'BMP')
ORDER BY store.store_id
