-- name: all
SELECT store_id AS id, NULL::text AS name FROM store

-- name: alternatives
SELECT storeent_id AS store, language_id AS language, language_id_alt AS alternative,
       coalesce((SELECT btrim(localename) FROM language WHERE language.language_id = language_id_alt), '') AS locale
FROM langpair ORDER BY sequence, language_id_alt

-- name: centres
-- The fulfilment centres that each store ships from. A chain has thousands, so they are read only for stores with suppliers.
SELECT DISTINCT store_id AS store, ffmcenter_id AS related FROM shparrange
WHERE store_id IN (SELECT store FROM ({{template "store/suppliers"}}) supplier)
ORDER BY 2

-- name: catalogs
SELECT storecat.storeent_id AS store, catalog_id AS id, catalog.identifier, coalesce(storecat.mastercatalog = '1', false) AS master
FROM storecat JOIN catalog USING (catalog_id)
ORDER BY catalog_id

-- name: default_catalogs
SELECT storeent_id AS store, catalog_id AS related FROM storedefcat ORDER BY storedefcat_id

-- name: indexed
SELECT store.store_id AS id, coalesce(store.language_id, 0) AS language, coalesce(storedef.contract_id, 0) AS contract,
       storeent.identifier, coalesce(nullif(btrim(storeent.setccurr), ''), btrim(storelang.setccurr), '') AS currency
FROM store
JOIN storeent ON storeent.storeent_id = store.store_id
LEFT JOIN storedef ON storedef.store_id = store.store_id
LEFT JOIN storelang ON (storelang.storeent_id, storelang.language_id) = (store.store_id, store.language_id)
WHERE storeent.markfordelete = 0 AND store.store_id <> 0 AND coalesce(store.storetype, '') NOT IN ('CPS', 'MPS', 'BMP', 'RPS', 'BRP', 'SCS')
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

-- name: suppliers
SELECT store_id AS store, relatedstore_id AS related FROM storerel
WHERE streltyp_id = -13 AND state = 1 AND relatedstore_id <> store_id
