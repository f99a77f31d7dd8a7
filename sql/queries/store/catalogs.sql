SELECT storecat.storeent_id, catalog_id, catalog.identifier, coalesce(storecat.mastercatalog = '1', false)
FROM storecat JOIN catalog USING (catalog_id)
ORDER BY catalog_id
