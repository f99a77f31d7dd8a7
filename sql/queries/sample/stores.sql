-- The shops 1, 2, ... share the data of the asset store 10501. Catalog 10001 is the master.
INSERT INTO language (language_id, localename) SELECT id, locale FROM vocabulary;

INSERT INTO storeent (storeent_id, identifier, setccurr)
SELECT 10501, 'SampleAssets', 'USD' UNION ALL SELECT id, 'Sample' || id, 'USD' FROM generate_series(1, {{.Stores}}) id;

INSERT INTO store (store_id, language_id, storetype, directory)
SELECT storeent_id, -1, CASE storeent_id WHEN 10501 THEN 'CPS' ELSE 'MHS' END, identifier FROM storeent;

INSERT INTO storelang (storeent_id, language_id) SELECT storeent_id, id FROM storeent, vocabulary;

INSERT INTO storerel (store_id, relatedstore_id, streltyp_id, sequence)
SELECT store_id, store_id, -4, 0 FROM store UNION ALL SELECT store_id, 10501, -4, 1 FROM store WHERE store_id <> 10501;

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
