-- The live entries that have no document, for the store with path $1 and catalogs $2.
WITH RECURSIVE {{template "product/placed"}}
SELECT count(*) OVER (), catentry.partnumber FROM catentry
WHERE catentry.catentry_id IN (TABLE live EXCEPT SELECT catentry_id FROM placed)
ORDER BY 2 LIMIT 5
