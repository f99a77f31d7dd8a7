-- Sentinels are rows whose state only moves forward, so that a stale write is visible. They are category 5000, attribute
-- 5000, and the entries from 5000 up. A sentinel's name is a counter that only rises.
INSERT INTO catgroup (catgroup_id, identifier) VALUES (5000, 'Sentinels');
INSERT INTO storecgrp (storeent_id, catgroup_id) VALUES (10501, 5000);
INSERT INTO catgrpdesc (catgroup_id, language_id, name, published) VALUES (5000, -1, '0', 1);
INSERT INTO cattogrp (catalog_id, catgroup_id) VALUES (10001, 5000);
INSERT INTO attr (attr_id, identifier, storeent_id) VALUES (5000, 'Sentinel', 10501);

CREATE PROCEDURE add_sentinel(id bigint) LANGUAGE sql AS $$
    INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (id, 'ProductBean', 'SENTINEL-' || id);
    INSERT INTO storecent (storeent_id, catentry_id) VALUES (10501, id);
    INSERT INTO catentdesc (catentry_id, language_id, name) VALUES (id, -1, '0');
    INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) VALUES (10001, 5000, id);
$$;

-- Random edits may pick any row. These triggers cancel a random edit of a sentinel, of a ballast entry, or of a row that
-- keeps those entries visible.
CREATE FUNCTION spare() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';

DO $$
DECLARE
    guard record;
BEGIN
    FOR guard IN
        SELECT unnest(tables) AS name, rows FROM (VALUES
            ('{catentry,storecent,catentdesc,catgpenrel}'::text[], 'OLD.catentry_id BETWEEN 5000 AND 1000000'),
            ('{catgroup,storecgrp,catgrpdesc,cattogrp}', 'OLD.catgroup_id IN (5000, 950000)'),
            ('{attr}', 'OLD.attr_id = 5000'),
            ('{storelang}', 'OLD.storeent_id IN (1, 2) AND OLD.language_id = -1')
        ) AS spared (tables, rows)
    LOOP
        EXECUTE format('CREATE TRIGGER spare BEFORE UPDATE OR DELETE ON %I FOR EACH ROW '
            'WHEN (%s AND current_setting(''chaos.random'', true) = ''on'') EXECUTE FUNCTION spare()', guard.name, guard.rows);
    END LOOP;
END
$$;
