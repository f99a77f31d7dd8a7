-- Fernwick, an invented outdoor shop, for the demo and the tests. Load it after schema.sql.
--
-- Stores
--   10501  the asset store, which owns nearly everything and is not indexed
--   1      Fernwick: English (-1) and German (-3), catalogs 10001 (master) and 10502 (sales)
--   2      FernwickOutlet: English, catalog 10001, with its own prices, stock and overrides
--
-- Categories in 10001                             in 10502
--   1 Clothing                                      20 Seasons
--     2 Jackets                                       21 Autumn
--     3 Socks                                           2 Jackets
--     8 Rainwear (also under 4)                     22 Gifts (unpublished)
--   4 Camping
--     5 Shelter
--       6 Tents
--     7 Kitchen
--     8 Rainwear (also under 1)
--     9007199254740995 Navigation
--   9 Clearance (store 2 only)
--
-- Entries
--   100  JACKET   variants 110 and 111, items 101 to 104 (104 is unpublished). Its price is its
--                 cheapest shown item's: 119 USD in store 1, 99 USD in store 2, which renames it
--   200  SOCKS    items 201 and 202; no German text, so German falls back to English
--   300  TENT     items 301 and 302; numeric attributes with units; two images
--   400  KETTLE   item 401; it has five offers, and 31.5 USD wins
--   410  MUG      items 411 and 412
--   420  STOVE    an item with no product
--   500  PONCHO   items 501 and 502, in the category with two parents
--   600  KITCHEN  a bundle of 401, two of 410, and 420: 31.5 + 2 * 8.25 + 54 = 102 USD
--   610  WEEKEND  a package of 301 and 420, with its own price of 279 USD
--   700  LANTERN  owned by store 2; its item is 701
--   800  RETIRED  marked for delete, though still placed and the target of an association
--   810  DRAFT    placed nowhere
--   9007199254740993  COMPASS  an id that a float64 cannot hold, and a price with five decimals
--
-- Attributes: 7000000000000000001 Color, 12 Size, 13 Material (searchable), 14 Pack Weight
-- (floats, in kilograms), 15 Sleeps (integers), and the built-in facet -1013.
--
-- URLs: rain-jacket is an old one of JACKET in store 1, and about-us a static page. TENT and Camping have
-- page definitions that their children inherit.
--
-- Documents    product  category  attribute  catalog  store  url  synonym  location  contract
--   store 1    72       26        12         4        2      13   5        4         4
--   store 2    27       10        6          1        1      6    3        1         1

-- Stores and languages

INSERT INTO language (language_id, localename) VALUES (-1, 'en_US'), (-2, 'fr_FR'), (-3, 'de_DE');

INSERT INTO storeent (storeent_id, member_id, identifier, setccurr) VALUES
    (10501, 7000000000000000101, 'FernwickAssets', 'USD'),
    (1,     7000000000000000101, 'Fernwick',       'USD'),
    (2,     7000000000000000101, 'FernwickOutlet', 'EUR');

INSERT INTO store (store_id, language_id, storetype, directory) VALUES
    (10501, -1, 'CPS', 'FernwickAssets'),
    (1,     -1, 'MHS', 'Fernwick'),
    (2,     -1, 'MHS', 'FernwickOutlet');

INSERT INTO storelang (storeent_id, language_id) VALUES (10501, -1), (1, -1), (1, -3), (2, -1);

INSERT INTO storerel (store_id, relatedstore_id, streltyp_id, sequence) VALUES
    (10501, 10501, -4, 0),
    (1, 1, -4, 0), (1, 10501, -4, 1),
    (2, 2, -4, 0), (2, 10501, -4, 1),
    (1, 10501, -11, 1), -- store 1 shows its static pages
    (1, 10501, -13, 1), (2, 10501, -13, 1); -- both also sell the asset store's stock, which is socks

INSERT INTO contract (contract_id, name) VALUES
    (4000000000000000001, 'Fernwick default'),
    (4000000000000000002, 'Outlet default');

INSERT INTO storedef (store_id, contract_id) VALUES (1, 4000000000000000001), (2, 4000000000000000002);

-- Catalogs and categories

INSERT INTO catalog (catalog_id, identifier) VALUES (10001, 'FernwickMaster'), (10502, 'FernwickSeasons');

INSERT INTO catalogdsc (catalog_id, language_id, name, shortdescription, longdescription, thumbnail, fullimage) VALUES
    (10001, -1, 'All gear', 'Everything we sell', 'Clothing and camping gear for wet places.', 'catalogs/all-small.png', 'catalogs/all.png'),
    (10001, -3, 'Gesamte Ausrüstung', 'Unser ganzes Sortiment', NULL, NULL, NULL),
    (10502, -1, 'This season', NULL, NULL, NULL, NULL);

INSERT INTO storecat (catalog_id, storeent_id, mastercatalog) VALUES (10001, 10501, '1'), (10502, 1, '0');

INSERT INTO storedefcat (storedefcat_id, storeent_id, catalog_id) VALUES (1, 1, 10502);

INSERT INTO catgroup (catgroup_id, member_id, identifier) VALUES
    (1,  7000000000000000101, 'Clothing'),
    (2,  7000000000000000101, 'Jackets'),
    (3,  7000000000000000101, 'Socks'),
    (4,  7000000000000000101, 'Camping'),
    (5,  7000000000000000101, 'Shelter'),
    (6,  7000000000000000101, 'Tents'),
    (7,  7000000000000000101, 'Kitchen'),
    (8,  7000000000000000101, 'Rainwear'),
    (9,  7000000000000000101, 'Clearance'),
    (20, 7000000000000000101, 'Seasons'),
    (21, 7000000000000000101, 'Autumn'),
    (22, 7000000000000000101, 'Gifts'),
    (9007199254740995, 7000000000000000101, 'Navigation');

INSERT INTO storecgrp (storeent_id, catgroup_id) VALUES
    (10501, 1), (10501, 2), (10501, 3), (10501, 4), (10501, 5), (10501, 6), (10501, 7), (10501, 8),
    (10501, 9007199254740995),
    (1, 20), (1, 21), (1, 22),
    (2, 9);

INSERT INTO catgrpdesc (catgroup_id, language_id, name, shortdescription, published) VALUES
    (1,  -1, 'Clothing',   'Layers for every forecast', 1),
    (1,  -3, 'Kleidung',   'Für jedes Wetter',          1),
    (2,  -3, 'Jacken',     NULL,                        1),
    (3,  -1, 'Socks',      NULL,                        1),
    (4,  -1, 'Camping',    'For nights outside',        1),
    (5,  -1, 'Shelter',    NULL,                        1),
    (6,  -1, 'Tents',      NULL,                        1),
    (6,  -3, 'Zelte',      NULL,                        1),
    (7,  -1, 'Kitchen',    'Stoves, pots & mugs',       1),
    (7,  -3, 'Küche',      NULL,                        1),
    (8,  -1, 'Rainwear',   NULL,                        1),
    (9,  -1, 'Clearance',  'While stocks last',         1),
    (20, -1, 'Seasons',    NULL,                        1),
    (21, -1, 'Autumn',     NULL,                        1),
    (21, -3, 'Herbst',     NULL,                        1),
    (22, -1, 'Gifts',      NULL,                        0),
    (9007199254740995, -1, 'Navigation', NULL,          1);

INSERT INTO catgrpdesc (catgroup_id, language_id, name, shortdescription, longdescription, thumbnail, fullimage, keyword) VALUES
    (2, -1, 'Jackets', 'Shells and parkas', '<p>Cut for <b>long days</b> in the rain.</p>',
     'categories/jackets-small.png', 'categories/jackets.png', 'coat, anorak');

INSERT INTO cattogrp (catalog_id, catgroup_id, sequence) VALUES
    (10001, 1, 1), (10001, 4, 2), (10001, 9, 3),
    (10502, 20, 1), (10502, 22, 2);

INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child, sequence) VALUES
    (10001, 1, 2, 1), (10001, 1, 3, 2), (10001, 1, 8, 3),
    (10001, 4, 7, 1), (10001, 4, 5, 2), (10001, 4, 8, 4), (10001, 4, 9007199254740995, 5),
    (10001, 5, 6, 1),
    (10502, 20, 21, 1), (10502, 21, 2, 1.5);

-- Entries

INSERT INTO catentry (catentry_id, member_id, catenttype_id, partnumber, mfname) VALUES
    (101, 7000000000000000101, 'ItemBean',    'JACKET-MOSS-S', 'Fernwick'),
    (102, 7000000000000000101, 'ItemBean',    'JACKET-MOSS-M', 'Fernwick'),
    (103, 7000000000000000101, 'ItemBean',    'JACKET-RUST-S', 'Fernwick'),
    (104, 7000000000000000101, 'ItemBean',    'JACKET-RUST-L', 'Fernwick'),
    (110, 7000000000000000101, 'VariantBean', 'JACKET-MOSS',   'Fernwick'),
    (111, 7000000000000000101, 'VariantBean', 'JACKET-RUST',   'Fernwick'),
    (200, 7000000000000000101, 'ProductBean', 'SOCKS',         'Fernwick'),
    (201, 7000000000000000101, 'ItemBean',    'SOCKS-S',       'Fernwick'),
    (202, 7000000000000000101, 'ItemBean',    'SOCKS-L',       'Fernwick'),
    (300, 7000000000000000101, 'ProductBean', 'TENT',          'Tarnhollow'),
    (301, 7000000000000000101, 'ItemBean',    'TENT-2',        'Tarnhollow'),
    (302, 7000000000000000101, 'ItemBean',    'TENT-3',        'Tarnhollow'),
    (400, 7000000000000000101, 'ProductBean', 'KETTLE',        'Emberkiln'),
    (401, 7000000000000000101, 'ItemBean',    'KETTLE-1L',     'Emberkiln'),
    (410, 7000000000000000101, 'ProductBean', 'MUG',           'Emberkiln'),
    (411, 7000000000000000101, 'ItemBean',    'MUG-MOSS',      'Emberkiln'),
    (412, 7000000000000000101, 'ItemBean',    'MUG-RUST',      'Emberkiln'),
    (420, 7000000000000000101, 'ItemBean',    'STOVE',         'Emberkiln'),
    (500, 7000000000000000101, 'ProductBean', 'PONCHO',        'Fernwick'),
    (501, 7000000000000000101, 'ItemBean',    'PONCHO-MOSS',   'Fernwick'),
    (502, 7000000000000000101, 'ItemBean',    'PONCHO-SLATE',  'Fernwick'),
    (600, 7000000000000000101, 'BundleBean',  'KITCHEN',       NULL),
    (610, 7000000000000000101, 'PackageBean', 'WEEKEND',       NULL),
    (700, 7000000000000000101, 'ProductBean', 'LANTERN',       'Emberkiln'),
    (701, 7000000000000000101, 'ItemBean',    'LANTERN-BRASS', 'Emberkiln'),
    (810, 7000000000000000101, 'ProductBean', 'DRAFT',         NULL),
    (9007199254740993, 7000000000000000101, 'ItemBean', 'COMPASS', 'Tarnhollow');

INSERT INTO catentry (catentry_id, member_id, catenttype_id, partnumber, mfpartnumber, mfname, startdate, enddate, markfordelete) VALUES
    (100, 7000000000000000101, 'ProductBean', 'JACKET',  'FW-100', 'Fernwick', '2020-03-01 08:30:00', '2999-12-31 00:00:00', 0),
    (800, 7000000000000000101, 'ProductBean', 'RETIRED', NULL,     'Fernwick', NULL, NULL, 1);

INSERT INTO storecent (storeent_id, catentry_id) VALUES
    (10501, 100), (10501, 101), (10501, 102), (10501, 103), (10501, 104), (10501, 110), (10501, 111),
    (10501, 200), (10501, 201), (10501, 202), (10501, 300), (10501, 301), (10501, 302),
    (10501, 400), (10501, 401), (10501, 410), (10501, 411), (10501, 412), (10501, 420),
    (10501, 500), (10501, 501), (10501, 502), (10501, 600), (10501, 610), (10501, 800), (10501, 810),
    (10501, 9007199254740993),
    (2, 700), (2, 701);

INSERT INTO catentdesc (catentry_id, language_id, name, shortdescription, longdescription, thumbnail, fullimage, keyword) VALUES
    (100, -1, 'Storm jacket', 'A light, waterproof shell', '<p>Taped seams and a hood that <em>stays up</em>.</p>',
     'products/jacket-small.png', 'products/jacket.png', 'raincoat, shell');

INSERT INTO catentdesc (catentry_id, language_id, name, shortdescription, published) VALUES
    (100, -3, 'Sturmjacke',              'Leicht und wasserdicht',   1),
    (101, -1, 'Storm jacket, moss, S',   NULL,                       1),
    (101, -3, 'Sturmjacke, Moos, S',     NULL,                       1),
    (102, -1, 'Storm jacket, moss, M',   NULL,                       1),
    (103, -1, 'Storm jacket, rust, S',   NULL,                       1),
    (104, -1, 'Storm jacket, rust, L',   NULL,                       0),
    (110, -1, 'Storm jacket, moss',      NULL,                       1),
    (111, -1, 'Storm jacket, rust',      NULL,                       1),
    (200, -1, 'Trail socks',             'Warm even when wet',       1),
    (201, -1, 'Trail socks, S',          NULL,                       1),
    (202, -1, 'Trail socks, L',          NULL,                       1),
    (300, -1, 'Ridge tent',              'Pitches in five minutes',  1),
    (300, -3, 'Firstzelt',               'Steht in fünf Minuten',    1),
    (301, -1, 'Ridge tent for two',      NULL,                       1),
    (302, -1, 'Ridge tent for three',    NULL,                       1),
    (400, -1, 'Camp kettle',             'Boils enough for four',    1),
    (400, -3, 'Teekessel',               NULL,                       1),
    (401, -1, 'Camp kettle, 1 litre',    NULL,                       1),
    (410, -1, 'Café mug',                'Enamel, with a steel rim', 1),
    (411, -1, 'Café mug, moss',          NULL,                       1),
    (412, -1, 'Café mug, rust',          NULL,                       1),
    (420, -1, 'Pocket stove',            'Folds flat',               1),
    (500, -1, 'Poncho',                  'Covers you and your pack', 1),
    (501, -1, 'Poncho, moss',            NULL,                       1),
    (502, -1, 'Poncho, slate',           NULL,                       1),
    (600, -1, 'Camp kitchen',            'Kettle, stove, two mugs',  1),
    (610, -1, 'Weekend kit',             'A tent and a stove',       1),
    (700, -1, 'Storm lantern',           'The last of the line',     1),
    (701, -1, 'Storm lantern, brass',    NULL,                       1),
    (800, -1, 'Waxed cape',              NULL,                       1),
    (810, -1, 'Snow shoes',              NULL,                       1),
    (9007199254740993, -1, 'Compass',    'Points north',             1);

INSERT INTO catovrgrp (catovrgrp_id, identifier, storeent_id) VALUES (1, 'Outlet sale', 2), (2, 'Outlet base', 2);

INSERT INTO storecatovrgrp (storeent_id, catovrgrp_id, sequence) VALUES (2, 1, 1), (2, 2, 2);

INSERT INTO catentdescovr (catentdescovr_id, catentry_id, language_id, catovrgrp_id, name, shortdescription, published) VALUES
    (1, 100, -1, 1, 'Storm jacket (sale)',   NULL,                    NULL),
    (2, 100, -1, 2, 'Storm jacket (outlet)', 'Last year''s colours',  NULL),
    (3, 202, -1, 2, NULL,                    NULL,                    0);

INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity) VALUES
    (100, 101, 'PRODUCT_ITEM', 1, NULL), (100, 102, 'PRODUCT_ITEM', 2, NULL),
    (100, 103, 'PRODUCT_ITEM', 3, NULL), (100, 104, 'PRODUCT_ITEM', 4, NULL),
    (100, 110, 'PRODUCT_VARIANT', 1, NULL), (100, 111, 'PRODUCT_VARIANT', 2, NULL),
    (110, 101, 'VARIANT_ITEM', 1, NULL), (110, 102, 'VARIANT_ITEM', 2, NULL),
    (111, 103, 'VARIANT_ITEM', 1, NULL), (111, 104, 'VARIANT_ITEM', 2, NULL),
    (200, 201, 'PRODUCT_ITEM', 1, NULL), (200, 202, 'PRODUCT_ITEM', 2, NULL),
    (300, 301, 'PRODUCT_ITEM', 1, NULL), (300, 302, 'PRODUCT_ITEM', 2, NULL),
    (400, 401, 'PRODUCT_ITEM', 1, NULL),
    (410, 411, 'PRODUCT_ITEM', 1, NULL), (410, 412, 'PRODUCT_ITEM', 2, NULL),
    (500, 501, 'PRODUCT_ITEM', 1, NULL), (500, 502, 'PRODUCT_ITEM', 2, NULL),
    (700, 701, 'PRODUCT_ITEM', 1, NULL),
    (600, 401, 'BUNDLE_COMPONENT', 1, 1), (600, 410, 'BUNDLE_COMPONENT', 2, 2), (600, 420, 'BUNDLE_COMPONENT', 3, NULL),
    (610, 301, 'PACKAGE_COMPONENT', 1, 1), (610, 420, 'PACKAGE_COMPONENT', 2, 1);

INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id, sequence) VALUES
    (10001, 2, 100, 1), (10001, 2, 800, 2),
    (10001, 3, 200, 1),
    (10001, 4, 610, 1),
    (10001, 6, 300, 1),
    (10001, 7, 400, 1), (10001, 7, 410, 2), (10001, 7, 420, 3), (10001, 7, 600, 4),
    (10001, 8, 500, 1),
    (10001, 9, 700, 1),
    (10001, 9007199254740995, 9007199254740993, 1),
    (10502, 2, 100, 1), (10502, 21, 100, 2),
    (10502, 22, 410, 1), (10502, 22, 600, 2);

INSERT INTO massoccece (massoccece_id, massoctype_id, catentry_id_from, catentry_id_to, rank, store_id) VALUES
    (1, 'X-SELL',      100, 200, 2, 10501),
    (2, 'UPSELL',      100, 300, 1, 10501),
    (3, 'REPLACEMENT', 100, 800, 3, 10501),
    (4, 'ACCESSORY',   300, 700, 1, 2),
    (5, 'ACCESSORY',   400, 420, 1, 1);

INSERT INTO seourl (seourl_id, tokenname, tokenvalue) VALUES
    (1, 'ProductToken', '100'), (2, 'ProductToken', '300'), (3, 'CategoryToken', '2'),
    (4, 'StaticPagesToken', '1'), (5, 'ProductToken', '302'), (6, 'CategoryToken', '6');

INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword, status) VALUES
    (1, 1, -1, 10501, 'storm-jacket',        1),
    (2, 1, -3, 10501, 'sturmjacke',          1),
    (3, 1, -1, 2,     'storm-jacket-outlet', 1),
    (4, 1, -1, 1,     'rain-jacket',         0),
    (5, 2, -1, 10501, 'ridge-tent',          1),
    (6, 3, -1, 10501, 'jackets',             1),
    (7, 4, -1, 10501, 'about-us',            1),
    (8, 5, -1, 10501, 'ridge-tent-3',        1),
    (9, 6, -1, 10501, 'tents',               1);

-- Attributes and facets

INSERT INTO qtyunitdsc (qtyunit_id, language_id, description) VALUES ('KGM', -1, 'kilogram'), ('KGM', -3, 'Kilogramm');

INSERT INTO attr (attr_id, identifier, attrtype_id, storeent_id, attrusage, sequence,
                  displayable, searchable, comparable, merchandisable, storedisplay, facetable, swatchable) VALUES
    (7000000000000000001, 'Color', 'STRING', 10501, 1, 1, 1, 1, 1, 1, 0, 1, 1),
    (12, 'Size',        'STRING',  10501, 1, 2, 1, 0, 0, 0, 0, 1, 0),
    (13, 'Material',    'STRING',  10501, 2, 3, 1, 1, 1, 0, 1, 1, 0),
    (14, 'Pack Weight', 'FLOAT',   10501, 2, 4, 1, 0, 1, 0, 0, 1, 0),
    (15, 'Sleeps',      'INTEGER', 10501, NULL, 5, 1, NULL, NULL, NULL, NULL, 0, 0);

INSERT INTO attrdesc (attr_id, language_id, name, description, groupname, qtyunit_id) VALUES
    (7000000000000000001, -1, 'Color', NULL, NULL, NULL),
    (7000000000000000001, -3, 'Farbe', NULL, NULL, NULL),
    (12, -1, 'Size',        NULL,                 NULL,        NULL),
    (12, -3, 'Größe',       NULL,                 NULL,        NULL),
    (13, -1, 'Material',    'What it is made of', NULL,        NULL),
    (14, -1, 'Pack weight', 'With pegs and bag',  'Technical', 'KGM'),
    (14, -3, 'Packgewicht', NULL,                 'Technik',   'KGM'),
    (15, -1, 'Sleeps',      NULL,                 'Technical', NULL);

INSERT INTO attrval (attrval_id, attr_id, identifier, valusage, storeent_id) VALUES
    (7000000000000000011, 7000000000000000001, 'moss',  1, 10501),
    (7000000000000000012, 7000000000000000001, 'rust',  1, 10501),
    (7000000000000000013, 7000000000000000001, 'slate', 1, 10501),
    (121, 12, 'S', 1, 10501), (122, 12, 'M', 1, 10501), (123, 12, 'L', 1, 10501),
    (131, 13, 'nylon', 1, 10501), (132, 13, 'wool', 1, 10501), (133, 13, 'brass', 1, 2),
    (141, 14, 'light', NULL, 10501), (142, 14, 'heavy', NULL, 10501),
    (151, 15, 'two', 1, 10501), (152, 15, 'three', 1, 10501);

INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, sequence, stringvalue, image1, image2) VALUES
    (7000000000000000011, -1, 7000000000000000001, 2, 'Moss',  'swatches/moss.png', 'swatches/moss-large.png'),
    (7000000000000000011, -3, 7000000000000000001, 1, 'Moos',  'swatches/moss.png', NULL),
    (7000000000000000012, -1, 7000000000000000001, 1, 'Rust',  'swatches/rust.png', NULL),
    (7000000000000000012, -3, 7000000000000000001, 2, 'Rost',  'swatches/rust.png', NULL),
    (7000000000000000013, -1, 7000000000000000001, 3, 'Slate', NULL, NULL),
    (121, -1, 12, 1, 'S', NULL, NULL),
    (122, -1, 12, 2, 'M', NULL, NULL),
    (123, -1, 12, 3, 'L', NULL, NULL),
    (131, -1, 13, 1, 'Recycled nylon', NULL, NULL),
    (132, -1, 13, 2, 'Merino wool',    NULL, NULL),
    (133, -1, 13, 3, 'Brass',          NULL, NULL);

INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, sequence, integervalue, floatvalue, qtyunit_id) VALUES
    (141, -1, 14, 1, NULL, 1.85, 'KGM'),
    (142, -1, 14, 2, NULL, 3,    'KGM'),
    (151, -1, 15, 1, 2,    NULL, NULL),
    (152, -1, 15, 2, 3,    NULL, NULL);

INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage) VALUES
    (100, 7000000000000000001, 0, '1'), (100, 12, 0, '1'), (100, 13, 131, '2'),
    (101, 7000000000000000001, 7000000000000000011, '1'), (101, 12, 121, '1'),
    (102, 7000000000000000001, 7000000000000000011, '1'), (102, 12, 122, '1'),
    (103, 7000000000000000001, 7000000000000000012, '1'), (103, 12, 121, '1'),
    (104, 7000000000000000001, 7000000000000000012, '1'), (104, 12, 123, '1'),
    (200, 12, 0, '1'), (200, 13, 132, '2'), (201, 12, 121, '1'), (202, 12, 123, '1'),
    (300, 13, 131, '2'), (300, 14, 0, '2'), (300, 15, 0, '1'),
    (301, 14, 141, '2'), (301, 15, 151, '1'),
    (302, 14, 142, '2'), (302, 15, 152, '1'),
    (410, 7000000000000000001, 0, '1'),
    (411, 7000000000000000001, 7000000000000000011, '1'),
    (412, 7000000000000000001, 7000000000000000012, '1'),
    (500, 7000000000000000001, 0, '1'),
    (501, 7000000000000000001, 7000000000000000011, '1'),
    (502, 7000000000000000001, 7000000000000000013, '1'),
    (700, 13, 133, '2'),
    (800, 14, 141, '2');

INSERT INTO srchattr (srchattr_id, indexscope, indextype, identifier) VALUES
    (-1013, '0',    'CatalogEntry', '_cat.ParentCatalogGroup'),
    (51,    '10001', 'CatalogEntry', '_cas.Color'),
    (52,    '10001', 'CatalogEntry', '_cas.Size'),
    (53,    '10001', 'CatalogEntry', '_cas.Material'),
    (54,    '10001', 'CatalogEntry', '_caf.PackWeight');

INSERT INTO srchattrprop (srchattr_id, propertyname, propertyvalue) VALUES
    (-1013, 'facet', 'parentCatgroup_id_search'),
    (51, 'facet', 'ads_f1_ntk_cs'), (52, 'facet', 'ads_f2_ntk_cs'), (53, 'facet', 'ads_f3_ntk_cs'), (54, 'facet', 'adf_f1');

INSERT INTO attrdictsrchconf (attrdictsrchcnf_id, mastercatalog_id, attr_id, srchfieldname) VALUES
    (1, 10001, 7000000000000000001, 'ADS_F1'), (2, 10001, 12, 'ADS_F2'), (3, 10001, 13, 'ADS_F3'), (4, 10001, 14, 'ADF_F1');

INSERT INTO facet (facet_id, attr_id, srchattr_id, storeent_id, selection, sort_order, keyword_search, zero_display, max_display, sequence, group_id) VALUES
    (-1001, NULL,             -1013, 0,     0, 0, 1, 0, 20, 0, 0),
    (61, 7000000000000000001, 51,    10501, 1, 0, 1, 0, 20, 1, 0),
    (62, 12,                  52,    10501, 1, 1, 0, 1, -1, 2, 0),
    (63, 13,                  53,    10501, 0, 0, 1, 0, 10, 3, NULL),
    (64, 14,                  54,    10501, 0, 2, 0, 0, 10, 4, 7),
    (65, 7000000000000000001, 51,    2,     0, 0, 1, 0, 5,  9, 0);

INSERT INTO facetdesc (facet_id, language_id, name, description) VALUES
    (-1001, -1, 'Category', 'Where it is shelved'), (-1001, -3, 'Kategorie', NULL);

INSERT INTO facetcatgrp (facetcatgrp_id, facet_id, catgroup_id, storeent_id, sequence, displayable) VALUES
    (1, 62, 2, 10501, 0.5,  1),
    (2, 63, 2, 10501, 8,    1),
    (3, 63, 2, 1,     NULL, 0);

-- Prices and stock

INSERT INTO tradeposcn (tradeposcn_id, name, type) VALUES (1, 'Standard', 'S'), (2, 'Outlet', 'S'), (3, 'Trade', 'C');

INSERT INTO catgrptpc (catalog_id, tradeposcn_id, store_id) VALUES (10001, 1, 10501), (10001, 2, 2), (10001, 3, 1);

-- An offer's id is its entry's id and a digit.
INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) VALUES
    (1011, 1, 101), (1021, 1, 102), (1031, 1, 103), (1041, 1, 104), (1022, 2, 102), (1012, 3, 101),
    (2011, 1, 201), (2021, 1, 202), (3011, 1, 301), (3021, 1, 302),
    (4111, 1, 411), (4121, 1, 412), (4201, 1, 420), (5011, 1, 501), (5021, 1, 502),
    (6101, 1, 610), (7011, 2, 701), (90071992547409931, 1, 9007199254740993);

INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, precedence, startdate, enddate, minimumquantity) VALUES
    (4011, 1, 401, 0, NULL,         NULL,         NULL),  -- the everyday price, and the only one in euros
    (4012, 1, 401, 1, '2020-01-01', '2999-01-01', 1),     -- running
    (4013, 1, 401, 2, '2001-01-01', '2002-01-01', NULL),  -- over
    (4014, 1, 401, 3, '2999-01-01', NULL,         NULL),  -- not begun
    (4015, 1, 401, 4, NULL,         NULL,         10);    -- for ten or more

INSERT INTO offerprice (offer_id, currency, price) VALUES
    (1011, 'USD', 129),   (1011, 'EUR', 119),
    (1021, 'USD', 129),   (1021, 'EUR', 115),
    (1031, 'USD', 119),   (1031, 'EUR', 117),
    (1041, 'USD', 89),
    (1022, 'USD', 99),
    (1012, 'USD', 70),
    (2011, 'USD', 14),    (2021, 'USD', 12.5),
    (3011, 'USD', 249),   (3011, 'EUR', 229),  (3021, 'USD', 299),
    (4011, 'USD', 35),    (4011, 'EUR', 32),
    (4012, 'USD', 31.5),  (4013, 'USD', 19),   (4014, 'USD', 39),  (4015, 'USD', 25),
    (4111, 'USD', 8.25),  (4111, 'EUR', 7.9),  (4121, 'USD', 9),
    (4201, 'USD', 54),
    (5011, 'USD', 45),    (5021, 'USD', 45),
    (6101, 'USD', 279),
    (7011, 'EUR', 24.99),
    (90071992547409931, 'USD', 18.12345);

INSERT INTO listprice (catentry_id, currency, listprice) VALUES
    (100, 'USD', 149), (100, 'EUR', 139), (101, 'USD', 149), (300, 'USD', 319), (401, 'USD', 35);

INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity) VALUES
    (101, 11, 1, 10), (101, 12, 1, 5), (102, 11, 1, 7), (103, 11, 1, 0), (104, 11, 1, 100),
    (102, 21, 2, 3), (701, 21, 2, 4),
    (201, 11, 10501, 40), (202, 11, 10501, 60),
    (301, 11, 1, 2), (401, 11, 1, 25), (411, 11, 1, 80), (420, 12, 1, 12);

-- Attachments. Both are images, whose text is not searched, so no file is needed.

INSERT INTO atchobjtyp (atchobjtyp_id, identifier) VALUES (1, 'CATENTRY'), (2, 'CATGROUP');

INSERT INTO atchrlus (atchrlus_id, identifier, image) VALUES (1, 'ANGLEIMAGES_FULLIMAGE', 'icons/angle.png');

INSERT INTO atchtgt (atchtgt_id, storeent_id, identifier) VALUES (1, 10501, 'tent-front'), (2, 10501, 'tent-plan');

INSERT INTO atchtgtdsc (atchtgtdsc_id, atchtgt_id, language_id, name, shortdescription, longdescription) VALUES
    (1, 1, -1, 'Front view', 'The tent, pitched', 'Seen from the door, with the porch open.'),
    (2, 2, -1, 'Floor plan', NULL, NULL),
    (3, 2, -3, 'Grundriss',  NULL, NULL);

INSERT INTO atchast (atchast_id, atchtgt_id, storeent_id, atchastpath, directorypath, mimetype) VALUES
    (1, 1, 10501, 'images/tent-front.png',   'images', 'image/png'),
    (2, 2, 10501, 'images/tent-plan-en.png', 'images', 'image/png'),
    (3, 2, 10501, 'images/tent-plan-de.png', 'images', 'image/png');

INSERT INTO atchastlg (atchastlg_id, atchast_id, language_id) VALUES (1, 2, -1), (2, 3, -3);

INSERT INTO atchrel (atchrel_id, atchobjtyp_id, bigintobject_id, atchtgt_id, atchrlus_id, sequence) VALUES
    (1, 1, 300, 1, 1, 1), (2, 1, 300, 2, 1, 2);

-- Pages, search terms and locations. They need schema-more.sql, and are left out without it.

DO $$ BEGIN IF to_regclass('stloc') IS NULL THEN RETURN; END IF;

INSERT INTO storeentds (storeent_id, language_id, displayname, description) VALUES
    (1, -1, 'Fernwick Outdoor', 'Gear for wet places'), (1, -3, 'Fernwick Draußen', NULL);

INSERT INTO seoredirect (seoredirect_id, seourlkwd_id_orig, seourlkwd_id_new) VALUES (1, 4, 1);

INSERT INTO plpage (plpage_id, adminname, storeent_id) VALUES (1, 'About us', 10501);

INSERT INTO seopagedef (seopagedef_id, pagename, storeent_id) VALUES
    (1, 'PRODUCT_PAGE', 10501), (2, 'CATEGORY_PAGE', 10501), (3, 'PRODUCT_PAGE', 10501), (4, 'CATEGORY_PAGE', 10501);

INSERT INTO seopagedefovr (seopagedefovr_id, seopagedef_id, objecttype, object_id, apply_to_child) VALUES
    (1, 1, 'CatalogEntry', '0', 0), (2, 2, 'CatalogGroup', '0', 0), (3, 3, 'CatalogEntry', '300', 1), (4, 4, 'CatalogGroup', '4', 1);

INSERT INTO seopagedefdesc (seopagedef_id, language_id, title, meta_desc, meta_keyword, image_alt_desc) VALUES
    (1, -1, 'Buy <seo:ProductName/> at <seo:StoreName/>', '<seo:ProductShortDescription/>', '<seo:ProductKeyword/>', '<seo:ProductName/>'),
    (1, -3, '<seo:ProductName/> bei <seo:StoreName/> kaufen', '<seo:ProductShortDescription/>', NULL, NULL),
    (2, -1, '<seo:CategoryHierarchy/>', '<seo:CategoryShortDescription/>', '<seo:CategoryKeyword/>', NULL),
    (3, -1, '<seo:ProductName/> by <seo:ProductManufacturerName/>', 'In <seo:CategoryHierarchy/>', NULL, NULL),
    (4, -1, '<seo:CategoryName/> for camping', NULL, NULL, NULL);

INSERT INTO srchtermassoc (srchtermassoc_id, associationtype, storeent_id, language_id) VALUES
    (1, 1, 10501, -1), (2, 2, 10501, -1), (3, 3, 10501, -1), (4, 4, 1, -1), (5, 1, 10501, -3);

INSERT INTO srchterm (srchtermassoc_id, type, term) VALUES
    (1, 1, 'poncho'), (1, 1, 'cagoule'),
    (2, 1, 'brew'), (2, 2, 'kettle'), (2, 2, 'mug'),
    (3, 1, 'beaker'), (3, 2, 'mug'),
    (4, 1, 'opening hours'), (4, 2, '/about-us'),
    (5, 1, 'teekessel'), (5, 1, 'pfeifkessel');

INSERT INTO stloc (stloc_id, identifier, storeent_id, latitude, longitude, active, phone, address1, address2, city, country, zipcode) VALUES
    (1, 'Harbour', 1,     54.5,    -3.125, 1, '01632 960001', '1 Quay Lane', 'Old Harbour', 'Fernwick', 'GB', 'FW1 2AB'),
    (2, 'Hilltop', 10501, 54.6013, -3.2,   1, NULL,           '7 Ridge Road', NULL,         'Tarnhollow', 'GB', NULL),
    (3, 'Closed',  1,     54,      -3,     0, NULL,           NULL,           NULL,         NULL,       NULL, NULL);

INSERT INTO stlocds (stlocds_id, stloc_id, language_id, name, description) VALUES
    (1, 1, -1, 'Harbour shop', 'By the ferry'), (2, 1, -3, 'Laden am Hafen', NULL), (3, 2, -1, 'Hilltop shop', NULL);

INSERT INTO stlffmrel (stlffmrel_id, stloc_id, ffmcenter_id) VALUES (1, 1, 11), (2, 2, 21), (3, 2, 12);

END $$;

-- Contracts, all of store 1. They need schema-more.sql too.
--
--   31  Guides      Clothing but for Socks, and the tent for two; at the trade price, or else 10% off
--   32  Guides North  inherits both from 31
--   33  Campsite    all but the rust mug and what Fernwick makes; at the standard prices

DO $$ BEGIN IF to_regclass('termcond') IS NULL THEN RETURN; END IF;

INSERT INTO contract (contract_id, name, family_id) VALUES (31, 'Guides', 131), (32, 'Guides North', 132), (33, 'Campsite', 133);
INSERT INTO trading (trading_id, reftrading_id) VALUES (31, NULL), (32, 131), (33, NULL);
INSERT INTO storecntr (store_id, contract_id) VALUES (1, 31), (1, 32), (1, 33);

INSERT INTO termcond (termcond_id, trading_id, tcsubtype_id, bigintfield1, stringfield1) VALUES
    (1, 31, 'CatalogFilterTC', 1, NULL), (2, 31, 'PriceRuleTC', NULL, '1'), (3, 33, 'CatalogFilterTC', 2, NULL);
INSERT INTO participnt (participnt_id, member_id, partrole_id, trading_id) VALUES (1, 7000000000000000102, 2, 31);

INSERT INTO catfilter (catfilter_id, storeent_id, catalog_id, identifier) VALUES (1, 1, 10001, 'Guides'), (2, 1, 10001, 'Campsite');
INSERT INTO cfcatgroup (cfcatgroup_id, catfilter_id, catgroup_id, type, condgrprelation) VALUES
    (1, 1, 0, 0, NULL), (2, 1, 1, 1, NULL), (3, 1, 3, 0, NULL), (4, 2, 0, 0, 0);
INSERT INTO cfcondgrp (cfcondgrp_id, cfcatgroup_id, conditionrelation) VALUES (1, 4, 0);
INSERT INTO cfcond (cfcond_id, cfcondgrp_id, type, propertyname, operator) VALUES (1, 1, 1, 'ManufacturerName', 'STRING_EQUALS');
INSERT INTO cfcondval (cfcondval_id, cfcond_id, stringvalue) VALUES (1, 1, 'Fernwick');
INSERT INTO cfproductset (cfproductset_id, catfilter_id, productset_id, type) VALUES (1, 1, 1, 1), (2, 2, 2, 0);
INSERT INTO prsetcerel (productset_id, catentry_id) VALUES (1, 301), (2, 412);

INSERT INTO preletemplate (preletemplate_id, identifier) VALUES
    (1, 'path'), (2, 'priceList'), (3, 'calculatePrice'), (4, 'nestedPriceRule'), (5, 'simpleBranch'), (6, 'priceListCondition'),
    (7, 'coordinatorBranch'), (8, 'equation');
INSERT INTO pricerule (pricerule_id, storeent_id, identifier) VALUES (1, 1, 'Guide prices');
INSERT INTO prelement (prelement_id, pricerule_id, preletemplate_id, identifier, parent, sequence) VALUES
    (1, 1, 1, 'root', NULL, 0), (2, 1, 5, 'choice', 'root', 1),
    (3, 1, 1, 'a', 'choice', 1), (4, 1, 6, 'on the trade list', 'a', 1), (5, 1, 2, 'trade', 'a', 2),
    (6, 1, 1, 'b', 'choice', 2), (7, 1, 2, 'standard', 'b', 1), (8, 1, 3, 'discount', 'b', 2);
INSERT INTO prelementattr (prelement_id, name, value) VALUES
    (4, 'priceListId', '3'), (4, 'inPriceLists', 'yes'), (5, 'priceListId', '3'),
    (7, 'priceListId', '1'), (8, 'calculationType', 'markDown'), (8, 'markDownPercentage', '10');

END $$;
