-- script: analyze
ANALYZE {{tableNames}}

-- script: attributes
-- The attributes are 1 Color, 2 Size, 3 Material, 4 Weight, 5 Warranty, and 40 features. A value's id is 100 times its
-- attribute's id, plus the value's number.
CREATE TEMP TABLE attribute ON COMMIT DROP AS
SELECT id, CASE id WHEN 4 THEN 'FLOAT' WHEN 5 THEN 'INTEGER' ELSE 'STRING' END AS type,
       coalesce((ARRAY[12, 6, 8, 50, 5])[id], 12) AS choices
FROM generate_series(1, 45) id;

INSERT INTO qtyunitdsc (qtyunit_id, language_id, description) SELECT 'KGM', id, 'kg' FROM vocabulary;

INSERT INTO attr (attr_id, identifier, attrtype_id, storeent_id, attrusage, sequence, displayable, searchable, comparable, facetable)
SELECT attribute.id, coalesce((attributes[:5])[attribute.id], 'Feature' || attribute.id), type, 10501,
       CASE WHEN attribute.id <= 2 THEN 1 ELSE 2 END, attribute.id, 1, (attribute.id IN (1, 3))::integer, 1, (attribute.id <= 15)::integer
FROM attribute, vocabulary WHERE vocabulary.id = -1;

INSERT INTO attrdesc (attr_id, language_id, name, qtyunit_id)
SELECT attribute.id, vocabulary.id, coalesce((attributes[:5])[attribute.id], attributes[6] || ' ' || attribute.id),
       CASE type WHEN 'FLOAT' THEN 'KGM' END
FROM attribute, vocabulary;

INSERT INTO attrval (attrval_id, attr_id, identifier, valusage, storeent_id)
SELECT id * 100 + n, id, 'V' || n, 1, 10501 FROM attribute, generate_series(0, choices - 1) n;

INSERT INTO attrvaldesc (attrval_id, language_id, attr_id, sequence, stringvalue, integervalue, floatvalue, qtyunit_id)
SELECT attribute.id * 100 + n, vocabulary.id, attribute.id, n,
       CASE WHEN type = 'STRING' THEN
           CASE attribute.id WHEN 1 THEN colors[1 + n] WHEN 2 THEN ('{XS,S,M,L,XL,XXL}'::text[])[1 + n]
                             WHEN 3 THEN materials[1 + n] ELSE styles[1 + n] END END,
       CASE type WHEN 'INTEGER' THEN 1 + n END, CASE type WHEN 'FLOAT' THEN (1 + n) / 10.0 END, CASE type WHEN 'FLOAT' THEN 'KGM' END
FROM attribute, generate_series(0, choices - 1) n, vocabulary;

INSERT INTO srchattr (srchattr_id, indexscope, indextype, identifier)
SELECT attr_id, '10001', 'CatalogEntry', '_cas.' || identifier FROM attr WHERE facetable = 1;

INSERT INTO srchattrprop (srchattr_id, propertyname, propertyvalue)
SELECT srchattr_id, 'facet', 'ads_f' || srchattr_id || '_ntk_cs' FROM srchattr;

INSERT INTO attrdictsrchconf (attrdictsrchcnf_id, mastercatalog_id, attr_id, srchfieldname)
SELECT srchattr_id, 10001, srchattr_id, 'ADS_F' || srchattr_id FROM srchattr;

INSERT INTO facet (facet_id, attr_id, srchattr_id, storeent_id, sequence)
SELECT srchattr_id, srchattr_id, srchattr_id, 10501, srchattr_id FROM srchattr

-- script: begin
-- Each random choice is a hash of the seed, a row's key and a "question" number that differs for each kind of choice. So
-- the catalog does not depend on the order in which rows are made.
SET LOCAL statement_timeout = 0;
SET LOCAL work_mem = '64MB';
SET LOCAL maintenance_work_mem = '256MB';

CREATE OR REPLACE FUNCTION pg_temp.roll(key bigint, question integer, sides integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN ((hashint8extended(key * 128 + question, '{{.Seed}}') & 2147483647) % sides)::integer;

-- skewed returns a pseudo-random number below sides, and favours low numbers.
CREATE OR REPLACE FUNCTION pg_temp.skewed(key bigint, question integer, sides integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN (pg_temp.roll(key, question, 65536)::bigint * pg_temp.roll(key, question, 65536) * sides) >> 32;

CREATE OR REPLACE FUNCTION pg_temp.pick(words text[], key bigint, question integer) RETURNS text
LANGUAGE sql IMMUTABLE RETURN words[1 + pg_temp.roll(key, question, cardinality(words))];

-- script: categories
-- Each catalog has three levels of categories: 8 departments, their aisles, and about 8 shelves in each aisle. A sales
-- catalog has a quarter as many shelves as the master catalog. The first department's id is 100000.
CREATE TEMP TABLE layout ON COMMIT DROP AS
SELECT catalog_id, (catalog_id - 10000) * 100000 AS first_id, shelves, greatest(8, shelves / 8) AS aisles
FROM catalog,
     LATERAL (SELECT greatest(8, 2 * sqrt({{.Entries}}) / CASE catalog_id WHEN 10001 THEN 1 ELSE 4 END)::integer AS shelves) size;

CREATE TEMP TABLE category ON COMMIT DROP AS
SELECT catalog_id, first_id + n AS id, NULL::bigint AS parent, n FROM layout, generate_series(0, 7) n
UNION ALL SELECT catalog_id, first_id + 100 + n, first_id + n % 8, n FROM layout, generate_series(0, aisles - 1) n
UNION ALL SELECT catalog_id, first_id + 10000 + n, first_id + 100 + n % aisles, n FROM layout, generate_series(0, shelves - 1) n;

INSERT INTO catgroup (catgroup_id, identifier) SELECT id, 'C' || id FROM category;
INSERT INTO storecgrp (storeent_id, catgroup_id) SELECT 10501, id FROM category;
INSERT INTO cattogrp (catalog_id, catgroup_id, sequence) SELECT catalog_id, id, n FROM category WHERE parent IS NULL;

INSERT INTO catgrprel (catalog_id, catgroup_id_parent, catgroup_id_child, sequence)
SELECT catalog_id, parent, id, n FROM category WHERE parent IS NOT NULL;

INSERT INTO catgrpdesc (catgroup_id, language_id, name, shortdescription, thumbnail)
SELECT category.id, vocabulary.id,
       CASE WHEN parent IS NULL THEN departments[1 + n]
            ELSE pg_temp.pick(things, category.id, 2) || ' ' || pg_temp.pick(styles, category.id, 3) END,
       pg_temp.pick(benefits, category.id, 4), 'categories/' || category.id || '.jpg'
FROM category, vocabulary;

INSERT INTO seourl (seourl_id, tokenname, tokenvalue) SELECT id, 'CategoryToken', id FROM category

-- script: contracts
-- Store 1 has the contracts 1, 2, ... In each group of five, the first contract has a filter and is the base contract of
-- the other four. There is one price rule for every hundred contracts.
CREATE TEMP TABLE buyer ON COMMIT DROP AS
SELECT id, (id + 4) / 5 AS filter, id % 5 = 1 AS is_base FROM generate_series(1, {{.Contracts}}) id;

INSERT INTO contract (contract_id, name, family_id) SELECT id, 'Buyer ' || id, id FROM buyer;
INSERT INTO trading (trading_id, reftrading_id) SELECT id, CASE WHEN NOT is_base THEN 5 * filter - 4 END FROM buyer;
INSERT INTO storecntr (store_id, contract_id) SELECT 1, id FROM buyer;
INSERT INTO termcond (termcond_id, trading_id, tcsubtype_id, bigintfield1, stringfield1)
SELECT 2 * id, id, 'CatalogFilterTC', filter, NULL FROM buyer WHERE is_base
UNION ALL
SELECT 2 * id + 1, id, 'PriceRuleTC', NULL, (1 + id % nullif({{.Contracts}} / 100, 0))::text FROM buyer WHERE {{.Contracts}} >= 100;

-- Each filter excludes a top category except for one of its children, and lists fifty entries. Every second filter also
-- excludes a colour. With a hundred contracts or more, filter 1 instead lists every entry, and filter 2 a random half.
CREATE TEMP TABLE drawn_filter ON COMMIT DROP AS
SELECT filter AS id, 4 + filter % 4 AS department, filter <= 2 AND {{.Contracts}} >= 100 AS is_large FROM buyer WHERE is_base;

INSERT INTO catfilter (catfilter_id, storeent_id, catalog_id, identifier) SELECT id, 1, 10001, 'Filter ' || id FROM drawn_filter;
INSERT INTO cfcatgroup (cfcatgroup_id, catfilter_id, catgroup_id, type, condgrprelation)
SELECT 3 * id, id, CASE WHEN is_large THEN 0 ELSE 100000 + department END, 0, 0 FROM drawn_filter
UNION ALL SELECT 3 * id + 1, id, 100100 + department, 1, 0 FROM drawn_filter WHERE NOT is_large
UNION ALL SELECT 3 * id + 2, id, 0, 0, 0 FROM drawn_filter WHERE id % 2 = 0;

INSERT INTO cfcondgrp (cfcondgrp_id, cfcatgroup_id, conditionrelation) SELECT id, 3 * id + 2, 0 FROM drawn_filter WHERE id % 2 = 0;
INSERT INTO cfcond (cfcond_id, cfcondgrp_id, type, attr_id, operator) SELECT cfcondgrp_id, cfcondgrp_id, 0, 1, 'STRING_EQUALS' FROM cfcondgrp;
INSERT INTO cfcondval (cfcondval_id, cfcond_id, attrval_id) SELECT cfcond_id, cfcond_id, 101 + pg_temp.roll(cfcond_id, 70, 12) FROM cfcond;

INSERT INTO cfproductset (cfproductset_id, catfilter_id, productset_id, type) SELECT id, id, id, (is_large OR id % 3 = 0)::integer FROM drawn_filter;
INSERT INTO prsetcerel (productset_id, catentry_id)
SELECT id, catentry_id FROM drawn_filter, catentry WHERE is_large AND pg_temp.roll(catentry_id, 72, id) = 0
UNION
SELECT id, 10000001 + pg_temp.roll(100 * id + n, 71, {{.Entries}}) FROM drawn_filter, generate_series(1, 50) n;

-- Each price rule takes a percentage off the standard price.
INSERT INTO preletemplate (preletemplate_id, identifier) VALUES (1, 'path'), (2, 'priceList'), (3, 'calculatePrice');
INSERT INTO pricerule (pricerule_id, storeent_id, identifier) SELECT id, 1, 'Discount ' || id FROM generate_series(1, {{.Contracts}} / 100) id;
INSERT INTO prelement (prelement_id, pricerule_id, preletemplate_id, identifier, parent, sequence)
SELECT 3 * pricerule_id + preletemplate_id, pricerule_id, preletemplate_id, preletemplate.identifier, nullif('path', preletemplate.identifier), preletemplate_id
FROM pricerule, preletemplate;
INSERT INTO prelementattr (prelement_id, name, value)
SELECT 3 * pricerule_id + 2, 'priceListId', '1' FROM pricerule
UNION ALL SELECT 3 * pricerule_id + 3, 'calculationType', 'markDown' FROM pricerule
UNION ALL SELECT 3 * pricerule_id + 3, 'markDownPercentage', (pricerule_id % 100 * 0.5)::text FROM pricerule

-- script: entries
-- A family is a product followed by its 4 to 20 items. One family in fifty is a bundle instead. The first entry's id is
-- 10000001.
CREATE TEMP TABLE family ON COMMIT DROP AS
SELECT 10000001 + before AS id, least(size, {{.Entries}} - before)::integer - 1 AS items, bundle,
       pg_temp.pick('{Fern,Tarn,Ember,Ash,Holt,Wren,Moor,Birch,Flint,Heath}', pg_temp.skewed(n, 7, 60), 8)
           || pg_temp.pick('{wick,hollow,kiln,ford,stead,gate}', pg_temp.skewed(n, 7, 60), 9) AS brand,
       500 + pg_temp.skewed(n, 10, 400) * 100 AS cents
FROM (SELECT *, sum(size) OVER (ORDER BY n) - size AS before
      FROM generate_series(1, {{.Entries}} / 4 + 100) n,
           LATERAL (SELECT n > 3 AND pg_temp.roll(n, 5, 50) = 0 AS bundle) kind,
           LATERAL (SELECT CASE WHEN bundle THEN 1 ELSE 5 + pg_temp.roll(n, 6, 17) END AS size) sized) families
WHERE before < {{.Entries}};

-- This table has a row for each entry. n is 0 for a product or a bundle, and counts the items from 1.
CREATE TEMP TABLE entry ON COMMIT DROP AS
SELECT id + n AS id, id AS head, n, bundle, brand, cents + n % 4 * 200 - 1 AS cents,
       (pg_temp.roll(id, 11, 12) + (n - 1) / 4) % 12 AS color, pg_temp.roll(id, 12, 3) + (n - 1) % 4 AS size
FROM family, generate_series(0, items) n;
ANALYZE family, entry;

INSERT INTO catentry (catentry_id, catenttype_id, partnumber, mfpartnumber, mfname)
SELECT id, CASE WHEN n > 0 THEN 'ItemBean' WHEN bundle THEN 'BundleBean' ELSE 'ProductBean' END,
       'SKU-' || head || CASE WHEN n > 0 THEN '-' || n ELSE '' END, upper(left(brand, 3)) || pg_temp.roll(id, 13, 100000000), brand
FROM entry;

INSERT INTO storecent (storeent_id, catentry_id) SELECT 10501, id FROM entry;

CREATE TEMP TABLE wording ON COMMIT DROP AS
SELECT family.id AS head, vocabulary.id AS language_id,
       concat_ws(' ', brand, pg_temp.pick(things, family.id, 14), pg_temp.pick(styles, family.id, 15), pg_temp.roll(family.id, 16, 900) + 100) AS name,
       pg_temp.pick(benefits, family.id, 17) || ' ' || pg_temp.pick(occasions, family.id, 18) AS summary,
       (SELECT '<p>' || string_agg(pg_temp.pick(benefits, family.id, 100 + n) || ' ' || pg_temp.pick(occasions, family.id, 110 + n), '. ' ORDER BY n) || '.</p>'
        FROM generate_series(0, 4 + pg_temp.roll(family.id, 19, 4)) n) AS story,
       lower(pg_temp.pick(things, family.id, 14) || ', ' || pg_temp.pick(departments, family.id, 20)) AS keywords
FROM family, vocabulary;
ANALYZE wording;

-- One item in a hundred is unpublished.
INSERT INTO catentdesc (catentry_id, language_id, name, shortdescription, longdescription, keyword, thumbnail, fullimage, published)
SELECT head + n, language_id,
       name || CASE WHEN n > 0 THEN ', ' || colors[1 + color] || ', ' || ('{XS,S,M,L,XL,XXL}'::text[])[1 + size] ELSE '' END,
       summary, story, keywords, 'products/' || entry.id || '-small.jpg', 'products/' || entry.id || '.jpg',
       (n = 0 OR pg_temp.roll(entry.id, 21, 100) > 0)::integer
FROM entry JOIN wording USING (head) JOIN vocabulary ON vocabulary.id = language_id;

INSERT INTO seourl (seourl_id, tokenname, tokenvalue) SELECT id, 'ProductToken', id FROM family;

INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword)
SELECT id * 10 - language_id, id, language_id, 10501, lower(replace(name, ' ', '-')) || '-' || id
FROM (SELECT head, language_id, name FROM wording UNION ALL SELECT catgroup_id, language_id, name FROM catgrpdesc) named (id, language_id, name);

-- An item has a color, a size, a material and a weight. Its product has a warranty and three features.
INSERT INTO catentryattr (catentry_id, attr_id, attrval_id, usage, sequence)
SELECT id, attribute, attribute * 100 + choice, CASE WHEN attribute <= 2 THEN '1' ELSE '2' END, attribute
FROM entry, LATERAL (VALUES
    (true, 1, color), (true, 2, size), (true, 3, pg_temp.roll(head, 22, 8)), (true, 4, pg_temp.roll(head, 23, 40) + size),
    (false, 5, pg_temp.roll(head, 24, 5)),
    (false, 6 + pg_temp.skewed(head, 25, 10), pg_temp.roll(head, 26, 12)),
    (false, 16 + pg_temp.skewed(head, 27, 15), pg_temp.roll(head, 28, 12)),
    (false, 31 + pg_temp.skewed(head, 29, 15), pg_temp.roll(head, 30, 12))
) assigned (of_item, attribute, choice)
WHERE of_item = (n > 0)

-- name: has_rows
-- Returns the name of the first of the given tables that has a row.
{{- range $i, $table := .}}
{{if $i}}UNION ALL {{end}}SELECT '{{$table}}' WHERE EXISTS (TABLE {{$table}})
{{- end}}
LIMIT 1

-- script: links
INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence)
SELECT head, id, 'PRODUCT_ITEM', n FROM entry WHERE n > 0;

-- A bundle contains up to three items from the families just before it.
INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity)
SELECT family.id, entry.id, 'BUNDLE_COMPONENT', part, 1 + pg_temp.roll(entry.id, 31, 2)
FROM family CROSS JOIN generate_series(1, 3) part JOIN entry ON entry.id = family.id - 5 * part + pg_temp.roll(family.id, 32, 4)
WHERE family.bundle AND entry.n > 0;

-- Each family is in a leaf category (a shelf) of the master catalog, and a fifth are in a second one too. Each sales
-- catalog has half of the families. A few shelves have most of the products.
INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id, sequence)
SELECT DISTINCT catalog_id, first_id + 10000 + pg_temp.skewed(id * 64 + catalog_id, 33 + place, shelves), id, pg_temp.roll(id, 35, 1000)
FROM family, layout, generate_series(0, 1) place
WHERE CASE WHEN catalog_id = 10001 THEN place = 0 OR pg_temp.roll(id, 36, 5) = 0
           ELSE place = 0 AND pg_temp.roll(id * 64 + catalog_id, 37, 2) = 0 END
ORDER BY 2, 1, 3;

INSERT INTO massoccece (massoccece_id, massoctype_id, catentry_id_from, catentry_id_to, rank, store_id)
SELECT family.id * 10 + place, ('{X-SELL,ACCESSORY}'::text[])[place], family.id, other.head, place, 10501
FROM family CROSS JOIN generate_series(1, 2) place
JOIN entry other ON other.id = 10000001 + pg_temp.roll(family.id, 37 + place, {{.Entries}})
WHERE other.head <> family.id

-- script: loosen
-- Foreign keys and secondary indexes are far cheaper to add once the tables are full. This script drops them from the
-- tables that this transaction has created, and saves the statements with which "tighten" restores them.
CREATE TEMP TABLE loosened ON COMMIT DROP AS
WITH created AS (SELECT unnest('{ {{- range $i, $table := .}}{{if $i}},{{end}}{{$table}}{{end -}} }'::regclass[]) AS name)
SELECT 1 AS turn, format('DROP INDEX %s', indexrelid::regclass) AS remove, pg_get_indexdef(indexrelid) AS restore
FROM pg_index JOIN created ON name = indrelid WHERE NOT indisunique
UNION ALL
SELECT 2, format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname),
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(oid))
FROM pg_constraint JOIN created ON name = conrelid WHERE contype = 'f';

DO $$ DECLARE statement text; BEGIN
    FOR statement IN SELECT remove FROM loosened LOOP EXECUTE statement; END LOOP;
END $$

-- script: prices
-- Items are priced in two currencies, and one item in twenty has a second offer at a lower price.
CREATE TEMP TABLE priced ON COMMIT DROP AS
SELECT id * 10 + precedence AS offer_id, id, precedence, cents * (100 - 20 * precedence) / 100 AS cents
FROM entry, generate_series(0, 1) precedence
WHERE n > 0 AND (precedence = 0 OR pg_temp.roll(id, 40, 20) = 0);

INSERT INTO offer (offer_id, tradeposcn_id, catentry_id, precedence, startdate, enddate)
SELECT offer_id, 1, id, precedence, CASE precedence WHEN 1 THEN timestamp '2020-01-01' END, CASE precedence WHEN 1 THEN timestamp '9999-12-31' END
FROM priced;

INSERT INTO offerprice (offer_id, currency, price)
SELECT offer_id, currency, cents * percent / 100 / 100.0 FROM priced, (VALUES ('EUR', 92), ('USD', 100)) rate (currency, percent);

INSERT INTO listprice (catentry_id, currency, listprice) SELECT id, 'USD', (cents + 1000) / 100.0 FROM entry;

INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity)
SELECT id, 11, 10501, pg_temp.skewed(id, 41, 500) FROM entry WHERE n > 0

-- script: storefront
-- One family in twenty has an old URL that redirects. There is one static page, and a store location for each fulfillment
-- centre.
INSERT INTO storeentds (storeent_id, language_id, displayname) SELECT storeent_id, id, identifier FROM storeent, vocabulary;

INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword, status)
SELECT id * 10 + 9, id, -1, 10501, 'old-' || id, 0 FROM family WHERE pg_temp.roll(id, 60, 20) = 0 OR id = 10000001;

INSERT INTO seoredirect (seoredirect_id, seourlkwd_id_orig, seourlkwd_id_new)
SELECT seourl_id, seourlkeyword_id, seourl_id * 10 + 1 FROM seourlkeyword WHERE status = 0;

INSERT INTO plpage (plpage_id, adminname, storeent_id) VALUES (1, 'About us', 10501);
INSERT INTO seourl (seourl_id, tokenname, tokenvalue) VALUES (1, 'StaticPagesToken', '1');
INSERT INTO seourlkeyword (seourlkeyword_id, seourl_id, language_id, storeent_id, urlkeyword) VALUES (1, 1, -1, 0, 'about-us');

INSERT INTO seopagedef (seopagedef_id, pagename, storeent_id) VALUES (1, 'PRODUCT_PAGE', 10501), (2, 'CATEGORY_PAGE', 10501);
INSERT INTO seopagedefovr (seopagedefovr_id, seopagedef_id, objecttype, object_id)
VALUES (1, 1, 'CatalogEntry', '0'), (2, 2, 'CatalogGroup', '0');
INSERT INTO seopagedefdesc (seopagedef_id, language_id, title, meta_desc) VALUES
    (1, -1, '<seo:ProductName/> | <seo:CategoryName/> | <seo:StoreName/>', '<seo:ProductShortDescription/>'),
    (2, -1, '<seo:CategoryHierarchy/> | <seo:StoreName/>', '<seo:CategoryShortDescription/>');

-- Each language has one search-term association (synonym, replacement or landing page) of each type. Its trigger word is in
-- no product's text.
INSERT INTO srchtermassoc (srchtermassoc_id, associationtype, storeent_id, language_id)
SELECT type - 10 * id, type, 10501, id FROM vocabulary, generate_series(1, 4) type;
INSERT INTO srchterm (srchtermassoc_id, type, term)
SELECT srchtermassoc_id, 1, ('{bestseller,favourite,bargain,contact}'::text[])[associationtype] FROM srchtermassoc
UNION ALL
SELECT srchtermassoc_id, CASE associationtype WHEN 1 THEN 1 ELSE 2 END,
       CASE associationtype WHEN 4 THEN '/about-us' ELSE lower(styles[associationtype]) END
FROM srchtermassoc JOIN vocabulary ON id = language_id;

INSERT INTO stloc (stloc_id, identifier, storeent_id, latitude, longitude, address1, city)
SELECT centre, 'Shop' || centre, 10501, 50 + pg_temp.roll(centre, 61, 500) / 100.0, pg_temp.roll(centre, 62, 900) / 100.0,
       centre || ' Market Street', 'Fernwick'
FROM (SELECT ffmcenter_id FROM inventory UNION SELECT 12) centres (centre);
INSERT INTO stlocds (stlocds_id, stloc_id, language_id, name) SELECT stloc_id, stloc_id, -1, 'Shop ' || stloc_id FROM stloc;
INSERT INTO stlffmrel (stlffmrel_id, stloc_id, ffmcenter_id) SELECT stloc_id, stloc_id, stloc_id FROM stloc

-- script: stores
-- The stores 1, 2, ... share the data of the asset store 10501. Catalog 10001 is the master catalog.
INSERT INTO language (language_id, localename) SELECT id, locale FROM vocabulary;

INSERT INTO storeent (storeent_id, identifier, setccurr)
SELECT 10501, 'SampleAssets', 'USD' UNION ALL SELECT id, 'Sample' || id, 'USD' FROM generate_series(1, {{.Stores}}) id;

INSERT INTO store (store_id, language_id, storetype, directory)
SELECT storeent_id, -1, CASE storeent_id WHEN 10501 THEN 'CPS' ELSE 'MHS' END, identifier FROM storeent;

INSERT INTO storelang (storeent_id, language_id) SELECT storeent_id, id FROM storeent, vocabulary;

INSERT INTO storerel (store_id, relatedstore_id, streltyp_id, sequence)
SELECT store_id, store_id, -4, 0 FROM store
UNION ALL SELECT store_id, 10501, type, 1 FROM store, unnest(ARRAY[-4, -13]) type WHERE store_id <> 10501; -- the type -4 shares the catalog, and -13 the stock

INSERT INTO contract (contract_id, name)
SELECT 4000000000000000000 + id, 'Default of store ' || id FROM generate_series(1, {{.Stores}}) id;

INSERT INTO storedef (store_id, contract_id) SELECT contract_id - 4000000000000000000, contract_id FROM contract;

INSERT INTO catalog (catalog_id, identifier)
SELECT 10001 + n, CASE n WHEN 0 THEN 'Master' ELSE 'Sales' || n END FROM generate_series(0, {{.Catalogs}} - 1) n;

INSERT INTO catalogdsc (catalog_id, language_id, name)
SELECT catalog_id, id, pg_temp.pick(styles, catalog_id, 1) || ' ' || catalog_id FROM catalog, vocabulary;

INSERT INTO storecat (catalog_id, storeent_id, mastercatalog)
SELECT catalog_id, 10501, (catalog_id = 10001)::integer FROM catalog;

INSERT INTO tradeposcn (tradeposcn_id, name, type) VALUES (1, 'Standard', 'S');
INSERT INTO catgrptpc (catalog_id, catgroup_id, tradeposcn_id, store_id) VALUES (10001, 0, 1, 10501)

-- script: tighten
DO $$ DECLARE statement text; BEGIN
    FOR statement IN SELECT restore FROM loosened ORDER BY turn LOOP EXECUTE statement; END LOOP;
END $$

-- script: words
-- Each list of words has the same length and order in every language, so one random index picks a word and its
-- translations.
CREATE TEMP TABLE vocabulary ON COMMIT DROP AS
SELECT id, locale, string_to_array(departments, '|') AS departments, string_to_array(things, '|') AS things,
       string_to_array(styles, '|') AS styles, string_to_array(colors, '|') AS colors,
       string_to_array(materials, '|') AS materials, string_to_array(attributes, '|') AS attributes,
       string_to_array(benefits, '|') AS benefits, string_to_array(occasions, '|') AS occasions
FROM (VALUES
    (1, -1, 'en_US',
     'Hiking|Camping|Cycling|Running|Climbing|Sailing|Winter|Travel',
     'Jacket|Trousers|Shirt|Boots|Gloves|Backpack|Tent|Cap|Socks|Vest|Blanket|Bag|Sandals|Scarf|Belt|Hammock',
     'Summit|Harbor|Forest|Valley|Glacier|Meadow|Desert|River|Island|Storm|Dawn|Cliff',
     'Black|White|Red|Blue|Green|Yellow|Grey|Brown|Orange|Violet|Pink|Sand',
     'Wool|Cotton|Linen|Leather|Silk|Hemp|Down|Rubber',
     'Color|Size|Material|Weight|Warranty|Feature',
     'The taped seams keep you dry|Reinforced edges stand up to wear|It packs down small|The soft lining stays warm|Every buckle is easy to replace|It dries within the hour|Reflective trim keeps you visible|A hidden pocket holds your keys|The fabric lets air through|It keeps its shape',
     'on long days in the hills|when the weather turns|on the way to work|after years of hard use|far from the nearest road|in wind and drizzle|from spring to late autumn|on a weekend by the sea'),
    (2, -3, 'de_DE',
     'Wandern|Zelten|Radfahren|Laufen|Klettern|Segeln|Winter|Reisen',
     'Jacke|Hose|Hemd|Stiefel|Handschuhe|Rucksack|Zelt|Mütze|Socken|Weste|Decke|Tasche|Sandalen|Schal|Gürtel|Hängematte',
     'Gipfel|Hafen|Wald|Tal|Gletscher|Wiese|Wüste|Fluss|Insel|Sturm|Morgenrot|Klippe',
     'Schwarz|Weiß|Rot|Blau|Grün|Gelb|Grau|Braun|Orange|Violett|Rosa|Sand',
     'Wolle|Baumwolle|Leinen|Leder|Seide|Hanf|Daunen|Gummi',
     'Farbe|Größe|Material|Gewicht|Garantie|Merkmal',
     'Verklebte Nähte halten trocken|Verstärkte Kanten halten viel aus|Das Packmaß bleibt klein|Das weiche Futter wärmt|Jede Schnalle lässt sich tauschen|Alles trocknet in einer Stunde|Reflektoren machen sichtbar|Ein Geheimfach fasst die Schlüssel|Der Stoff lässt Luft durch|Die Form bleibt erhalten',
     'an langen Tagen in den Bergen|bei jedem Wetterumschwung|auf dem Weg zur Arbeit|nach Jahren harter Nutzung|fern der nächsten Straße|bei Wind und Nieselregen|vom Frühling bis zum Spätherbst|am Wochenende am Meer'),
    (3, -2, 'fr_FR',
     'Randonnée|Camping|Cyclisme|Course|Escalade|Voile|Hiver|Voyage',
     'Veste|Pantalon|Chemise|Bottes|Gants|Sac à dos|Tente|Casquette|Chaussettes|Gilet|Couverture|Sac|Sandales|Écharpe|Ceinture|Hamac',
     'Sommet|Port|Forêt|Vallée|Glacier|Prairie|Désert|Rivière|Île|Tempête|Aube|Falaise',
     'Noir|Blanc|Rouge|Bleu|Vert|Jaune|Gris|Brun|Orange|Violet|Rose|Sable',
     'Laine|Coton|Lin|Cuir|Soie|Chanvre|Duvet|Caoutchouc',
     'Couleur|Taille|Matière|Poids|Garantie|Caractéristique',
     'Les coutures étanches gardent au sec|Les bords renforcés résistent|Le rangement reste compact|La doublure douce tient chaud|Chaque boucle se remplace|Tout sèche en une heure|Les bandes réfléchissantes rendent visible|Une poche cachée garde les clés|Le tissu laisse passer l''air|La forme se maintient',
     'pendant les longues journées en montagne|quand le temps change|sur le chemin du travail|après des années d''usage|loin de toute route|sous le vent et la bruine|du printemps à la fin de l''automne|pour un week-end à la mer'),
    (4, -5, 'es_ES',
     'Senderismo|Acampada|Ciclismo|Carrera|Escalada|Vela|Invierno|Viaje',
     'Chaqueta|Pantalón|Camisa|Botas|Guantes|Mochila|Tienda|Gorra|Calcetines|Chaleco|Manta|Bolsa|Sandalias|Bufanda|Cinturón|Hamaca',
     'Cumbre|Puerto|Bosque|Valle|Glaciar|Pradera|Desierto|Río|Isla|Tormenta|Alba|Acantilado',
     'Negro|Blanco|Rojo|Azul|Verde|Amarillo|Gris|Marrón|Naranja|Violeta|Rosa|Arena',
     'Lana|Algodón|Lino|Cuero|Seda|Cáñamo|Plumón|Caucho',
     'Color|Talla|Material|Peso|Garantía|Característica',
     'Las costuras selladas te mantienen seco|Los bordes reforzados resisten|Ocupa muy poco|El forro suave abriga|Cada hebilla se puede cambiar|Se seca en una hora|Los reflectantes te hacen visible|Un bolsillo oculto guarda las llaves|El tejido deja pasar el aire|Conserva su forma',
     'en largos días de montaña|cuando cambia el tiempo|de camino al trabajo|tras años de uso|lejos de cualquier carretera|con viento y llovizna|desde la primavera hasta el otoño|en un fin de semana junto al mar')
) words (turn, id, locale, departments, things, styles, colors, materials, attributes, benefits, occasions)
WHERE turn <= {{.Languages}};
ANALYZE vocabulary
