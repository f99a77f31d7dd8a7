(SELECT store_id AS id FROM store)
