-- This script adds to Luma's first store the rows that make the Query API's largest replies: the product 900000 with
-- 15,000 items copied from Luma's own, the category 900000 with 20,000 children, and the contracts 1 to 4, whose filters
-- name a million scattered entries.
DELETE FROM storelang WHERE language_id <> -1;

INSERT INTO catgroup (catgroup_id, identifier) SELECT id, 'Heavy-' || id FROM generate_series(900000, 920000) id;
INSERT INTO storecgrp SELECT 1, generate_series(900000, 920000);
INSERT INTO catgrpdesc (catgroup_id, language_id, name, shortdescription)
SELECT id, -1, 'Shelf ' || id, 'All that is on the shelf ' || id FROM generate_series(900000, 920000) id;
INSERT INTO cattogrp VALUES (10001, 900000);
INSERT INTO catgrprel SELECT 10001, 900000, generate_series(900001, 920000);

CREATE TEMPORARY TABLE copies AS
SELECT 900000 + row_number() OVER () AS id, catentry_id AS original
FROM generate_series(1, 15), (SELECT catentry_id FROM catentry WHERE catenttype_id = 'ItemBean' ORDER BY 1 LIMIT 1000) items;

INSERT INTO catentry (catentry_id, catenttype_id, partnumber)
SELECT id, 'ItemBean', 'HEAVY-' || id FROM copies UNION ALL SELECT 900000, 'ProductBean', 'HEAVY';
INSERT INTO storecent SELECT 1, generate_series(900000, 915000);
INSERT INTO catentdesc (catentry_id, language_id, name, longdescription)
SELECT id, -1, 'Heavy ' || id, CASE id WHEN 900000 THEN repeat('What every item inherits. ', 200) END FROM generate_series(900000, 915000) id;
INSERT INTO catentrel SELECT 900000, id, 'PRODUCT_ITEM' FROM copies;
INSERT INTO catgpenrel VALUES (10001, 900000, 900000);
INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage)
SELECT id, attr_id, attrval_id, usage FROM copies JOIN catentryattr ON catentry_id = original;
INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, (SELECT min(tradeposcn_id) FROM offer), id FROM copies;
INSERT INTO offerprice (offer_id, currency, price) SELECT id, 'USD', 10 + id % 90 FROM copies;

INSERT INTO contract (contract_id, name) SELECT generate_series(1, 4), 'Heavy';
INSERT INTO trading (trading_id) SELECT generate_series(1, 4);
INSERT INTO storecntr SELECT 1, generate_series(1, 4);
INSERT INTO termcond SELECT id, id, 'CatalogFilterTC', 1 FROM generate_series(1, 4) id;
INSERT INTO catfilter VALUES (1, 1, 10001, 'Heavy');
INSERT INTO cfproductset VALUES (1, 1, 1, 0);
ALTER TABLE prsetcerel DROP CONSTRAINT prsetcerel_catentry_id_fkey;
INSERT INTO prsetcerel SELECT 1, 1 + 20 * generate_series(1, 1000000);

ANALYZE
