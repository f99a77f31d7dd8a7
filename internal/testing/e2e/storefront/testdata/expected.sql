-- This script computes what a shopper must see from the Commerce tables alone, with only the rules that the sample and
-- Luma need. The table "asked" has the store, language, catalog and currency. The default language is -1.

CREATE TEMP TABLE owner AS
SELECT store AS id, -1::float AS distance FROM asked
UNION SELECT relatedstore_id, sequence FROM storerel, asked WHERE store_id = store AND relatedstore_id <> store AND streltyp_id = -4
UNION SELECT 0, 'Infinity';

CREATE TEMP TABLE keyword AS
SELECT DISTINCT ON (tokenname, tokenvalue) tokenname AS token, tokenvalue::bigint AS id, '/' || urlkeyword AS href
FROM seourl JOIN seourlkeyword USING (seourl_id) JOIN owner ON owner.id = storeent_id, asked
WHERE status = 1 AND language_id IN (language, -1)
ORDER BY tokenname, tokenvalue, language_id <> language, distance;

CREATE TEMP TABLE category AS
SELECT DISTINCT ON (catgroup_id) catgroup_id AS id, identifier, name, shortdescription, published <> 0 AS shown, href
FROM catgroup JOIN catgrpdesc USING (catgroup_id) CROSS JOIN asked
LEFT JOIN keyword ON token = 'CategoryToken' AND keyword.id = catgroup_id
WHERE markfordelete = 0 AND language_id IN (language, -1)
  AND catgroup_id IN (SELECT catgroup_id FROM storecgrp JOIN owner ON id = storeent_id)
ORDER BY catgroup_id, language_id <> language;

-- trail has a row for each path from the top of the catalog to a category. "position" sorts the paths in menu order.
CREATE TEMP TABLE trail AS
WITH RECURSIVE way AS (
    SELECT id, ARRAY[id] AS steps, ARRAY[sequence, id] AS position
    FROM cattogrp JOIN category ON id = catgroup_id JOIN asked ON catalog = catalog_id
    UNION ALL
    SELECT category.id, steps || category.id, position || ARRAY[sequence, category.id]
    FROM way JOIN catgrprel ON catgroup_id_parent = way.id JOIN category ON category.id = catgroup_id_child JOIN asked ON catalog = catalog_id
)
SELECT *, '/' || array_to_string(steps, '/') AS path, row_number() OVER (PARTITION BY id ORDER BY cardinality(steps), steps) = 1 AS first FROM way;

CREATE TEMP TABLE entry AS
WITH own AS (
    SELECT DISTINCT ON (catentry_id) catentry_id AS id, name, shortdescription, longdescription, published
    FROM catentdesc, asked WHERE language_id IN (language, -1) ORDER BY catentry_id, language_id <> language
), override AS (
    SELECT catentry_id AS id, (array_agg(name ORDER BY sequence) FILTER (WHERE name IS NOT NULL))[1] AS name, min(published) AS published
    FROM catentdescovr JOIN storecatovrgrp USING (catovrgrp_id) JOIN asked ON store = storeent_id AND language = language_id GROUP BY 1
), best_offer AS (
    SELECT DISTINCT ON (catentry_id) catentry_id AS id, price
    FROM offer JOIN offerprice USING (offer_id) JOIN tradeposcn USING (tradeposcn_id) JOIN catgrptpc USING (tradeposcn_id)
    JOIN owner ON owner.id = store_id JOIN asked USING (currency)
    WHERE type = 'S' AND tsrange(startdate, enddate) @> localtimestamp AND coalesce(minimumquantity, 1) <= 1
    ORDER BY catentry_id, distance, offer.precedence DESC, price
)
SELECT catentry_id AS id, partnumber, lower(replace(catenttype_id::text, 'Bean', '')) AS type, mfname AS brand,
       rtrim(coalesce(override.name, own.name)) AS name, longdescription, href, price,
       (SELECT listprice FROM listprice JOIN asked USING (currency) WHERE catentry_id = own.id) AS list_price,
       (SELECT min(catentry_id_parent) FROM catentrel
        WHERE catentry_id_child = catentry_id AND catreltype_id IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')) AS product,
       coalesce(override.published, own.published) <> 0 AND tsrange(startdate, enddate) @> localtimestamp AS shown
FROM catentry JOIN own ON own.id = catentry_id LEFT JOIN override USING (id) LEFT JOIN best_offer USING (id)
LEFT JOIN keyword ON token = 'ProductToken' AND keyword.id = catentry_id
WHERE markfordelete = 0 AND catentry_id IN (SELECT catentry_id FROM storecent JOIN owner ON id = storeent_id);
ALTER TABLE entry ADD PRIMARY KEY (id);
ANALYZE owner, category, trail, entry;

CREATE TEMP TABLE placement AS
SELECT entry.id, catgroup_id AS category, steps, path, sequence
FROM entry, LATERAL (VALUES (entry.id), (product)) placer (id)
JOIN catgpenrel ON catentry_id = placer.id JOIN asked ON catalog = catalog_id JOIN trail ON trail.id = catgroup_id;
CREATE INDEX ON placement (id);

UPDATE entry SET shown = false WHERE id NOT IN (SELECT id FROM placement) OR product IN (SELECT id FROM entry WHERE NOT shown);
UPDATE entry SET price = cheapest
FROM (SELECT product AS id, min(price) AS cheapest FROM entry WHERE shown AND type = 'item' GROUP BY 1) items
WHERE items.id = entry.id AND price IS NULL;
UPDATE entry SET (price, list_price) = (
    SELECT CASE count(part.price) WHEN count(*) THEN sum(part.price * times) END,
           CASE count(part.list_price) WHEN count(*) THEN sum(part.list_price * times) END
    FROM catentrel JOIN entry part ON part.id = catentry_id_child, coalesce(quantity::numeric, 1) times WHERE catentry_id_parent = entry.id)
WHERE type = 'bundle';

-- unit has a row for everything that can be bought: each shown item of a family, or the entry itself if it has no items.
CREATE TEMP TABLE unit AS
SELECT head.id AS family, item.id, item.price, coalesce(item.brand, head.brand) AS brand
FROM entry item JOIN entry head ON head.id = coalesce(item.product, item.id)
WHERE item.shown AND item.type <> 'variant' AND item.id NOT IN (SELECT product FROM entry WHERE product IS NOT NULL);

CREATE TEMP TABLE stock AS
WITH own AS (
    SELECT DISTINCT holder.id, ffmcenter_id AS centre
    FROM inventory JOIN entry ON entry.id = catentry_id, LATERAL (VALUES (entry.id), (product)) holder (id), asked
    WHERE quantity > 0 AND (store_id = store OR store_id IN (SELECT relatedstore_id FROM storerel WHERE streltyp_id = -13 AND storerel.store_id = store))
), part AS (
    SELECT catentry_id_parent AS kit, catentry_id_child AS id, count(*) OVER (PARTITION BY catentry_id_parent) AS parts
    FROM catentrel WHERE catreltype_id::text LIKE '%COMPONENT'
)
SELECT * FROM own WHERE id IS NOT NULL
UNION SELECT kit, centre FROM part JOIN own USING (id) GROUP BY kit, centre, parts HAVING count(*) = parts;

-- value has each entry's attribute values. For an attribute that the entry lacks, it has the values of the entry's
-- product.
CREATE TEMP TABLE value AS
WITH written AS (
    SELECT DISTINCT ON (attrval_id) attrval_id, sequence, coalesce(stringvalue, integervalue::text, floatvalue::text) AS label
    FROM attrvaldesc, asked WHERE language_id IN (language, -1) ORDER BY attrval_id, language_id <> language
), own AS (
    SELECT catentry_id AS id, attr_id AS attribute, label, written.sequence FROM catentryattr JOIN written USING (attrval_id)
)
SELECT * FROM own
UNION SELECT entry.id, attribute, label, sequence FROM entry JOIN own inherited ON inherited.id = product
WHERE NOT EXISTS (SELECT FROM own WHERE own.id = entry.id AND own.attribute = inherited.attribute);
CREATE INDEX ON value (id);

CREATE TEMP TABLE offered AS
SELECT DISTINCT ON (attr_id) facet_id, attr_id AS attribute, 'facets.' || attr_id || '.value.raw' AS field,
       sequence, max_display, sort_order, selection <> 0 AS multiple
FROM facet JOIN owner ON id = storeent_id WHERE attr_id IS NOT NULL ORDER BY attr_id, distance;

CREATE TEMP TABLE unit_value AS
SELECT family, id, field, label, value.sequence FROM unit JOIN value USING (id) JOIN offered USING (attribute)
UNION ALL SELECT family, id, 'manufacturer.raw', brand, NULL FROM unit WHERE brand IS NOT NULL;
CREATE INDEX ON unit_value (id);

CREATE TEMP TABLE unit_in AS SELECT DISTINCT unit.*, unnest(steps) AS category FROM unit JOIN placement USING (id);

-- line has each entry as a line of text, in the format of the function describe in expected_test.go.
CREATE TEMP TABLE line AS
SELECT entry.id, concat_ws(' | ', entry.id, partnumber, type, name, entry.brand, href, trim_scale(list_price), trim_scale(entry.price),
       (SELECT string_agg(DISTINCT path COLLATE "C", ' ') FROM placement WHERE placement.id = entry.id),
       coalesce(units, 0), trim_scale(cheapest), trim_scale(dearest)) AS text
FROM entry LEFT JOIN (
    SELECT holder.id, count(DISTINCT unit.id) AS units, min(price) AS cheapest, max(price) AS dearest
    FROM unit, LATERAL (VALUES (unit.id), (family)) holder (id) GROUP BY 1
) summed USING (id) WHERE shown;
ANALYZE entry, placement, unit, stock, value, offered, unit_value, unit_in, line;
