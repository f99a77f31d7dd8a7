-- name: all
SELECT store_id AS id, NULL::text AS name FROM store

-- name: catalogs
SELECT storecat.storeent_id AS store, catalog_id AS id, catalog.identifier, coalesce(storecat.mastercatalog = '1', false) AS master
FROM storecat JOIN catalog USING (catalog_id)
ORDER BY catalog_id

-- name: default_catalogs
SELECT storeent_id AS store, catalog_id AS catalog FROM storedefcat ORDER BY storedefcat_id

-- name: indexed
SELECT store.store_id AS id, coalesce(store.language_id, 0) AS language, coalesce(storedef.contract_id, 0) AS contract,
       storeent.identifier, coalesce(btrim(storeent.setccurr), '') AS currency
FROM store
JOIN storeent ON storeent.storeent_id = store.store_id
LEFT JOIN storedef ON storedef.store_id = store.store_id
WHERE storeent.markfordelete = 0 AND coalesce(store.storetype, '') NOT IN ('CPS', 'MPS', 'BMP')
ORDER BY store.store_id

-- name: languages
SELECT spoken.storeent_id AS store, language_id AS id, btrim(language.localename) AS locale
FROM (SELECT storeent_id, language_id FROM storelang UNION SELECT store_id, language_id FROM store) spoken
JOIN language USING (language_id)
ORDER BY language_id

-- name: relations
SELECT store_id AS store, relatedstore_id AS related FROM storerel
WHERE streltyp_id = -4 AND state = 1
ORDER BY sequence, relatedstore_id
