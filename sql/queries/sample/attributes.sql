-- 1 Color, 2 Size, 3 Material, 4 Weight, 5 Warranty, and 40 features. A value's id is 100 times
-- its attribute's, plus its number.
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
