-- A family is a product followed by its 4 to 20 items or, one time in fifty, a bundle. The first
-- entry is 10000001.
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

-- Each entry, with n = 0 for the head of its family.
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
       pg_temp.pick(claims, family.id, 17) || ' ' || pg_temp.pick(occasions, family.id, 18) AS summary,
       (SELECT '<p>' || string_agg(pg_temp.pick(claims, family.id, 100 + n) || ' ' || pg_temp.pick(occasions, family.id, 110 + n), '. ' ORDER BY n) || '.</p>'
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
