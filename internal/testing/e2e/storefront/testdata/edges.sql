-- This script adds to the sample entries that a storefront must not show, and text that looks like query syntax.
INSERT INTO catentry (catentry_id, catenttype_id, partnumber, mfname, startdate, enddate) VALUES
    (503, 'ItemBean',    'PONCHO-RUST', 'Fernwick',  '2999-01-01', NULL),         -- the cheapest poncho and the only rust one, but not yet on sale
    (430, 'ProductBean', 'GRIDDLE',    'Bygone',     NULL,         '2001-01-01'), -- no longer on sale, although its item is
    (431, 'ItemBean',    'GRIDDLE-1',  'Bygone',     NULL,         NULL),
    (440, 'ProductBean', 'SKILLET',    'Bygone',     NULL,         NULL),         -- its only item is no longer on sale
    (441, 'ItemBean',    'SKILLET-1',  'Bygone',     NULL,         '2001-01-01'),
    (450, 'ItemBean',    'SPORK',      'A+B "100%": \ & Söhne', NULL, NULL),
    (460, 'ItemBean',    'LADLE',      'Bygone',     NULL,         NULL);         -- unpublished

INSERT INTO storecent (storeent_id, catentry_id) SELECT 10501, unnest(ARRAY[430, 431, 440, 441, 450, 460, 503]);

INSERT INTO catentdesc (catentry_id, language_id, name, published) VALUES
    (503, -1, 'Poncho, rust', 1), (430, -1, 'Griddle', 1), (431, -1, 'Griddle, small', 1), (440, -1, 'Skillet', 1),
    (441, -1, 'Skillet, small', 1), (450, -1, 'Spork', 1), (460, -1, 'Ladle', 0);

INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence) VALUES
    (500, 503, 'PRODUCT_ITEM', 3), (430, 431, 'PRODUCT_ITEM', 1), (440, 441, 'PRODUCT_ITEM', 1);

INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id, sequence) VALUES
    (10001, 7, 430, 5), (10001, 7, 440, 6), (10001, 7, 450, 7), (10001, 7, 460, 8),
    (10001, 8, 103, 2); -- of the jacket's items, only the rust one is in Rainwear

INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage) VALUES (503, 7000000000000000001, 7000000000000000012, '1');

INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) VALUES (5031, 1, 503), (2001, 1, 200), (4311, 1, 431), (4411, 1, 441), (4501, 1, 450);
-- The socks' product price differs from their items' prices. The spork's price is exactly the upper end of a price range.
INSERT INTO offerprice (offer_id, currency, price) VALUES (5031, 'USD', 2), (2001, 'USD', 60), (4311, 'USD', 40), (4411, 'USD', 30), (4501, 'USD', 10);

INSERT INTO massoccece (massoccece_id, massoctype_id, catentry_id_from, catentry_id_to, rank, store_id) VALUES
    (101, 'X-SELL', 400, 430, 2, 10501), (102, 'X-SELL', 400, 431, 3, 10501), (103, 'X-SELL', 400, 460, 4, 10501), (104, 'X-SELL', 400, 412, 5, 10501);

INSERT INTO seourl (seourl_id, tokenname, tokenvalue) VALUES
    (101, 'ProductToken', '430'), (102, 'ProductToken', '431'), (103, 'ProductToken', '460'), (104, 'CategoryToken', '22');
INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword) VALUES
    (101, 101, -1, 10501, 'griddle'), (102, 102, -1, 10501, 'small-griddle'), (103, 103, -1, 10501, 'ladle'), (104, 104, -1, 10501, 'gifts');
