INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence)
SELECT head, id, 'PRODUCT_ITEM', n FROM entry WHERE n > 0;

-- A bundle holds up to three items of the families just before it.
INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id, sequence, quantity)
SELECT family.id, entry.id, 'BUNDLE_COMPONENT', part, 1 + pg_temp.roll(entry.id, 31, 2)
FROM family CROSS JOIN generate_series(1, 3) part JOIN entry ON entry.id = family.id - 5 * part + pg_temp.roll(family.id, 32, 4)
WHERE family.bundle AND entry.n > 0;

-- Each family is on a shelf of the master catalog, a fifth are on a second one, and half are in
-- each sales catalog. A few shelves hold much of the catalog.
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
