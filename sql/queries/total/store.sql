SELECT count(*) AS "total.stores",
       count(*) FILTER (WHERE storetype = 'BMP') AS "total.b2b.storefront.asset.stores",
       count(*) FILTER (WHERE storetype = 'BMH') AS "total.b2b.stores",
       count(*) FILTER (WHERE storetype = 'MPS') AS "total.b2c.storefront.asset.stores",
       count(*) FILTER (WHERE storetype = 'MHS') AS "total.b2c.stores",
       count(*) FILTER (WHERE storetype = 'CPS') AS "total.catalog.asset.stores"
FROM store
