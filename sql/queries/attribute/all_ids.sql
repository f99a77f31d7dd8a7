(SELECT attr_id AS id FROM attr UNION ALL SELECT srchattr_id FROM facet WHERE attr_id IS NULL)
