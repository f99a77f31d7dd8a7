SELECT storeent_id, catalog_id FROM storedefcat ORDER BY storedefcat_id
