SELECT count(*) AS "total.catentries",
       count(*) FILTER (WHERE catenttype_id = 'ProductBean') AS "total.products",
       count(*) FILTER (WHERE catenttype_id = 'ItemBean') AS "total.items",
       -- Spelt as the Ingest service spells it.
       count(*) FILTER (WHERE catenttype_id NOT IN ('ProductBean', 'ItemBean')) AS "total.other.catenties"
FROM catentry
