SELECT DISTINCT 'attribute', 'build', coalesce(attr_id, srchattr_id) FROM facet WHERE facet_id = ANY ($1::bigint[])
