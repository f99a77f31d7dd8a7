(SELECT catalog_id AS id FROM catalog)
