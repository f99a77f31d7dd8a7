-- Each catalog has three levels: 8 departments, their aisles, and about 8 shelves an aisle.
-- A sales catalog has a quarter of the master's shelves. The first department is 100000.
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
       pg_temp.pick(claims, category.id, 4), 'categories/' || category.id || '.jpg'
FROM category, vocabulary;

INSERT INTO seourl (seourl_id, tokenname, tokenvalue) SELECT id, 'CategoryToken', id FROM category
