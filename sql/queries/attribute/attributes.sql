SELECT attr_id, storeent_id, identifier, attrusage, sequence,
       displayable <> 0, searchable <> 0, facetable <> 0, comparable <> 0, merchandisable <> 0, swatchable <> 0, storedisplay <> 0
FROM attr WHERE attr_id = ANY($1::bigint[])
