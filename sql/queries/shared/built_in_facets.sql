-- Facets on something other than an attribute. Commerce keeps the fields of the attribute
-- dictionary and of single currencies in the same table.
(SELECT facet.facet_id, facet.srchattr_id, facet.storeent_id, facet.group_id, facet.sequence, facet.max_display, facet.sort_order,
        facet.zero_display, facet.selection, facet.keyword_search,
        coalesce(btrim(srchattr.indexscope), '') AS scope, property.propertyvalue AS field
 FROM facet
 JOIN srchattr USING (srchattr_id)
 JOIN srchattrprop property USING (srchattr_id)
 WHERE facet.attr_id IS NULL AND property.propertyname = 'facet' AND property.propertyvalue !~ '^(ad|price.)')
