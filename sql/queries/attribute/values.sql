SELECT attrval_id, attr_id, storeent_id, coalesce(identifier, '') FROM attrval WHERE attrval_id = ANY($1::bigint[])
