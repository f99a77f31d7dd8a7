-- name: all
SELECT catentry_id AS id, rtrim(partnumber) AS name FROM catentry

-- part: placed
-- For WITH RECURSIVE: the entries placed in each catalog, for the store with path $1 and catalogs $2.
{{template "shared/reachable_categories"}}, live AS MATERIALIZED (
    SELECT catentry_id FROM catentry LEFT JOIN storecent USING (catentry_id)
    WHERE catentry.markfordelete = 0 AND (storecent.storeent_id IS NULL OR storecent.storeent_id = ANY($1::bigint[]))
    GROUP BY catentry_id
), own AS MATERIALIZED (
    SELECT DISTINCT catalog_id, catentry_id
    FROM catgpenrel JOIN reachable USING (catalog_id, catgroup_id) JOIN live USING (catentry_id)
), family AS (
    SELECT catentry_id_child AS child, min(catentry_id_parent) AS product
    FROM catentrel
    JOIN live parent ON parent.catentry_id = catentry_id_parent
    JOIN live child ON child.catentry_id = catentry_id_child
    WHERE btrim(catreltype_id) IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')
    GROUP BY catentry_id_child
), placed AS (
    TABLE own
    UNION
    SELECT own.catalog_id, family.child FROM family JOIN own ON own.catentry_id = family.product
)

-- name: any_offers
-- Every offer of the entries $1, with each reason why the offer does not count at the time $2.
SELECT offer.offer_id AS id, offer.catentry_id AS entry, offer.tradeposcn_id AS list, coalesce(price.currency, '') AS currency, coalesce(trim_scale(price.price)::text, '') AS amount,
       offer.published NOT IN (1, 2) AS unpublished, offer.published = 2 AS deleted,
       CASE WHEN offer.startdate > $2::timestamptz THEN {{template "time/text" "offer.startdate"}} ELSE '' END AS starts,
       CASE WHEN offer.enddate <= $2::timestamptz THEN {{template "time/text" "offer.enddate"}} ELSE '' END AS ended,
       CASE WHEN offer.minimumquantity > 1 THEN offer.minimumquantity::text ELSE '' END AS minimum_quantity,
       CASE WHEN offer.maximumquantity < 1 THEN offer.maximumquantity::text ELSE '' END AS maximum_quantity
FROM offer LEFT JOIN offerprice price ON price.offer_id = offer.offer_id
WHERE offer.catentry_id = ANY($1::bigint[])
ORDER BY offer.catentry_id, offer.offer_id, price.currency

-- name: named
-- The column may be padded with spaces. Trying every amount of padding, instead of trimming, lets the query use the index.
SELECT rtrim(partnumber) AS partnumber, catentry_id AS id FROM catentry
WHERE partnumber = ANY (ARRAY(SELECT wanted || repeat(' ', padding) FROM unnest($1::text[]) wanted, generate_series(0, 64) padding))

-- name: assignments
SELECT catentry_id AS entry, attr_id AS attribute, attrval_id AS value, btrim(usage) AS usage
FROM catentryattr WHERE catentry_id = ANY($1::bigint[])
ORDER BY catentry_id, sequence, attrval_id

-- name: associations
SELECT catentry_id_from AS from, catentry_id_to AS to, store_id AS store, btrim(massoctype_id) AS type, coalesce(trim_scale(nullif(rank, 'NaN'))::text, '') AS rank
FROM massoccece WHERE catentry_id_from = ANY($1::bigint[])
ORDER BY massoccece.rank, catentry_id_to, massoccece_id

-- name: attachment_descriptions
SELECT atchtgt_id AS of, {{template "shared/description_columns"}}
FROM (SELECT atchtgt_id, language_id, name, shortdescription, longdescription,
             NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, 1 AS published FROM atchtgtdsc) description
WHERE atchtgt_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: relation_descriptions
-- If a link has two descriptions in one language, the lowest id wins, because the reader keeps the last row.
SELECT atchrel_id AS of, {{template "shared/description_columns"}}
FROM (SELECT *, NULL::text AS keyword, NULL::text AS thumbnail, NULL::text AS fullimage, 1 AS published FROM atchreldsc) description
WHERE atchrel_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
ORDER BY atchreldsc_id DESC

-- name: attachments
SELECT relation.bigintobject_id AS entry, relation.atchrel_id AS relation, target.atchtgt_id AS target, asset.atchast_id AS asset,
       asset.storeent_id AS store, relation.sequence,
       target.identifier, coalesce(usage.identifier, '') AS usage, coalesce(usage.image, '') AS image,
       coalesce(asset.mimetype, '') AS mime, coalesce(store.directory, '') AS directory, coalesce(asset.atchastpath, '') AS path,
       CASE WHEN array_position(language.ids, NULL) IS NULL THEN language.ids END AS languages, -- a NULL language means all languages
       coalesce(text.key, '') AS text_key, coalesce(text.size, 0) AS text_bytes
-- OFFSET 0 makes the planner start the join from the batch's entries.
FROM (SELECT * FROM atchrel WHERE bigintobject_id = ANY($1::bigint[]) OFFSET 0) relation
JOIN atchobjtyp object ON object.atchobjtyp_id = relation.atchobjtyp_id
JOIN atchrlus usage ON usage.atchrlus_id = relation.atchrlus_id
JOIN atchtgt target ON target.atchtgt_id = relation.atchtgt_id
JOIN atchast asset ON asset.atchtgt_id = target.atchtgt_id
LEFT JOIN store ON store.store_id = asset.storeent_id
-- Extracted text counts only if it was read from the asset's current directory and path.
LEFT JOIN LATERAL (
    SELECT key, octet_length(body) AS size FROM tidelta.attachment outcome JOIN tidelta.attachment_text ON key = text_key
    WHERE asset_id = asset.atchast_id
      AND (outcome.directory, outcome.path) = (coalesce(store.directory, ''), coalesce(asset.atchastpath, '')) OFFSET 0) text ON true,
LATERAL (SELECT array_agg(language_id) AS ids FROM atchastlg WHERE atchast_id = asset.atchast_id) language
WHERE object.identifier = 'CATENTRY' AND target.markfordelete = 0
ORDER BY relation.sequence, asset.atchast_id, relation.atchrel_id

-- name: count
WITH RECURSIVE {{template "product/placed"}}
SELECT count(*) AS documents, count(DISTINCT catentry_id) AS sources FROM placed

-- name: descriptions
SELECT catentry_id AS of, language_id AS language, name, shortdescription AS short, longdescription AS long, keyword, thumbnail,
       fullimage AS image, published <> 0 AS published
FROM catentdesc
-- "+ 0" keeps language_id out of the index condition, which would otherwise descend the index once for each language.
WHERE catentry_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: entries
SELECT catentry_id AS id, member_id AS member, btrim(catenttype_id) AS bean, coalesce(rtrim(partnumber), '') AS sku, coalesce(mfpartnumber, '') AS mpn, coalesce(mfname, '') AS manufacturer,
       buyable <> 0 AS buyable, nullif(btrim(state), '') <> '0' AS state,
       {{template "time/start" "startdate"}} AS start, {{template "time/end" "enddate"}} AS end,
       markfordelete <> 0 AS deleted,
       ARRAY(SELECT storeent_id FROM storecent WHERE storecent.catentry_id = catentry.catentry_id) AS owners
FROM catentry WHERE catentry_id = ANY($1::bigint[])

-- name: list_prices
-- If two currencies differ only in case, the first row wins. "< 'Infinity'" also rejects NaN, which sorts above infinity.
SELECT catentry_id AS entry, currency, trim_scale(listprice)::text AS amount
FROM listprice WHERE catentry_id = ANY($1::bigint[]) AND abs(listprice) < 'Infinity'
ORDER BY currency COLLATE "C"

-- name: offers
-- The offer prices of the entries $1 in the lists $2 that are valid at the time $3 for a quantity of 1, best first.
SELECT offer.offer_id AS id, offer.catentry_id AS entry, offer.tradeposcn_id AS list, price.currency, trim_scale(price.price)::text AS amount
FROM offer,
     LATERAL (SELECT currency, price FROM offerprice WHERE offer_id = offer.offer_id AND abs(price) < 'Infinity' OFFSET 0) price,
     LATERAL (SELECT precedence FROM tradeposcn WHERE tradeposcn_id = offer.tradeposcn_id OFFSET 0) list
WHERE offer.catentry_id = ANY($1::bigint[]) AND offer.tradeposcn_id + 0 = ANY($2::bigint[])
  AND offer.published = 1 AND coalesce(offer.minimumquantity, 1) <= 1 AND 1 <= coalesce(offer.maximumquantity, 1)
  AND coalesce(offer.startdate <= $3::timestamptz, true) AND coalesce($3::timestamptz < offer.enddate, true)
ORDER BY list.precedence DESC, offer.precedence DESC, price.price, offer.offer_id

-- name: overrides
SELECT override.catentry_id AS of, override.language_id AS language, used.storeent_id AS store, override.name, override.shortdescription AS short,
       override.longdescription AS long, override.keyword, override.thumbnail, override.fullimage AS image, override.published <> 0 AS published
-- OFFSET 0 makes the planner start from the batch's entries, since one override group can cover a whole catalog.
FROM (SELECT * FROM catentdescovr WHERE catentry_id = ANY($1::bigint[]) OFFSET 0) override
JOIN storecatovrgrp used USING (catovrgrp_id)
WHERE used.storeent_id = ANY($2::bigint[])
ORDER BY used.sequence, catovrgrp_id

-- name: placements
SELECT catentry_id AS entry, catalog_id AS catalog, catgroup_id AS category, sequence
FROM catgpenrel WHERE catentry_id = ANY($1::bigint[])
ORDER BY sequence, catgroup_id

-- name: price_lists
SELECT catgrptpc.store_id AS store, tradeposcn_id AS list, catgrptpc.catalog_id AS catalog
FROM catgrptpc JOIN tradeposcn USING (tradeposcn_id)
WHERE catgrptpc.store_id = ANY($1::bigint[]) AND catgrptpc.catgroup_id = 0 AND tradeposcn.type = 'S' AND tradeposcn.markfordelete = 0
UNION ALL
SELECT storetpc.storeent_id, tradeposcn_id, NULL
FROM storetpc JOIN sttpcusg USING (sttpcusg_id) JOIN tradeposcn USING (tradeposcn_id)
WHERE storetpc.storeent_id = ANY($1::bigint[]) AND sttpcusg.identifier = 'List' AND tradeposcn.markfordelete = 0

-- name: short_descriptions
-- The columns that a document needs from a relative's description: the published flag and the searchable short texts.
SELECT catentry_id AS of, language_id AS language, name, shortdescription AS short, NULL AS long, keyword, NULL AS thumbnail,
       NULL AS image, published <> 0 AS published
FROM catentdesc WHERE catentry_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])

-- name: relations
-- The relations of the entries $1 to their children and parents. Two more kinds are read: from components to their children,
-- which a bundle's price and stock need, and from each item found to its product, which may hide the item.
WITH family AS (
    SELECT unnest($1::bigint[])
    UNION
    SELECT catentry_id_child FROM catentrel WHERE catentry_id_parent = ANY($1::bigint[]) AND catreltype_id LIKE '%\_COMPONENT'
), down AS (
    SELECT catentry_id_parent AS parent, catentry_id_child AS child, catreltype_id AS type, sequence, quantity
    FROM catentrel WHERE catentry_id_parent = ANY(ARRAY(TABLE family))
), other_items AS (
    SELECT child FROM down WHERE type IN ('PRODUCT_ITEM', 'VARIANT_ITEM') EXCEPT SELECT unnest($1::bigint[])
)
SELECT * FROM down
UNION
SELECT catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity FROM catentrel WHERE catentry_id_child = ANY($1::bigint[])
UNION
SELECT catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity FROM catentrel
WHERE catentry_id_child = ANY(ARRAY(TABLE other_items)) AND catreltype_id IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')
ORDER BY 4, 2, 1, 3

-- name: stock
SELECT catentry_id AS entry, ffmcenter_id AS centre, store_id AS store, quantity, inventoryflags & 6 <> 0 AS unchecked
FROM inventory WHERE catentry_id = ANY($1::bigint[]) AND store_id + 0 = ANY($2::bigint[])
ORDER BY catentry_id, ffmcenter_id, store_id

-- name: used_attributes
SELECT attr_id FROM attr
WHERE storeent_id = ANY($1::bigint[]) AND attr_id IN (SELECT attr_id FROM catentryattr)
ORDER BY attr_id

-- name: used_categories
WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT catalog_id AS catalog, catgroup_id AS id FROM reachable
WHERE (catalog_id, catgroup_id) IN (SELECT catalog_id, catgroup_id FROM catgpenrel)
ORDER BY catalog_id, catgroup_id

-- name: used_currencies
SELECT currency AS code, true AS list FROM listprice GROUP BY currency
UNION ALL
SELECT currency, false FROM offerprice GROUP BY currency
