SELECT count(DISTINCT catalog_id) AS "total.catalogs",
       count(DISTINCT catalog_id) FILTER (WHERE mastercatalog = '1') AS "total.master.catalogs"
FROM storecat
