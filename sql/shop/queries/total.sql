-- name: attr
SELECT count(*) AS "total.attributes",
       count(*) FILTER (WHERE attrusage = 1) AS "total.allowed.value.attributes",
       count(*) FILTER (WHERE coalesce(attrusage, 2) = 2) AS "total.assigned.value.attributes",
       count(*) FILTER (WHERE facetable <> 0) AS "total.facetable.attributes"
FROM attr

-- name: attrval
SELECT count(*) AS "total.attribute.values",
       count(*) FILTER (WHERE valusage IN (1, 2)) AS "total.allowed.attribute.values",
       count(*) FILTER (WHERE valusage IS NULL) AS "total.assigned.attribute.values"
FROM attrval

-- name: catentry
SELECT count(*) AS "total.catentries",
       count(*) FILTER (WHERE catenttype_id = 'ProductBean') AS "total.products",
       count(*) FILTER (WHERE catenttype_id = 'ItemBean') AS "total.items",
       -- The misspelling is deliberate: HCL's Ingest service reports this name.
       count(*) FILTER (WHERE catenttype_id NOT IN ('ProductBean', 'ItemBean')) AS "total.other.catenties"
FROM catentry

-- name: catentryattr
SELECT count(*) AS "total.catentry.attributes",
       count(*) FILTER (WHERE usage = '1') AS "total.catentry.defining.attributes",
       count(*) FILTER (WHERE usage = '2') AS "total.catentry.descriptive.attributes"
FROM catentryattr

-- name: catgroup
SELECT count(*) AS "total.categories" FROM catgroup

-- name: catgrptpc
SELECT count(DISTINCT tradeposcn_id) AS "total.offer.pricelists"
FROM catgrptpc JOIN tradeposcn USING (tradeposcn_id)
WHERE catgrptpc.catgroup_id = 0 AND tradeposcn.type = 'S' AND tradeposcn.markfordelete = 0

-- name: contract
SELECT count(*) AS "total.contracts" FROM contract WHERE state = 3

-- name: inventory
SELECT count(*) AS "total.inventories" FROM inventory

-- name: offer
SELECT count(*) AS "total.offers" FROM offer
WHERE published = 1 AND coalesce(startdate <= now(), true) AND coalesce(now() < enddate, true)

-- name: offerprice
SELECT count(*) AS "total.offerprices" FROM offerprice

-- name: store
SELECT count(*) AS "total.stores",
       count(*) FILTER (WHERE storetype = 'BMP') AS "total.b2b.storefront.asset.stores",
       count(*) FILTER (WHERE storetype = 'BMH') AS "total.b2b.stores",
       count(*) FILTER (WHERE storetype = 'MPS') AS "total.b2c.storefront.asset.stores",
       count(*) FILTER (WHERE storetype = 'MHS') AS "total.b2c.stores",
       count(*) FILTER (WHERE storetype = 'CPS') AS "total.catalog.asset.stores"
FROM store

-- name: storecat
SELECT count(DISTINCT catalog_id) AS "total.catalogs",
       count(DISTINCT catalog_id) FILTER (WHERE mastercatalog = '1') AS "total.master.catalogs"
FROM storecat

-- name: storelang
SELECT count(DISTINCT storelang.language_id) AS "total.supported.languages"
FROM storelang JOIN store ON store.store_id = storelang.storeent_id
WHERE store.storetype IN ('MHS', 'BMH')

-- name: tradeposcn
SELECT count(*) AS "total.pricelists" FROM tradeposcn
