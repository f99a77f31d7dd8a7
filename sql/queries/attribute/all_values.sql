SELECT attrval_id, attr_id, storeent_id, coalesce(identifier, '') FROM attrval WHERE attr_id = ANY($1::bigint[])
