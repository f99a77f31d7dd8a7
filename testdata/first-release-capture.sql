-- The triggers that the first release put on one table, as its `capture sql` printed them.
BEGIN;
SET LOCAL lock_timeout = '250ms';
CREATE OR REPLACE FUNCTION tidelta.capture_inventory() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        INSERT INTO tidelta.outbox (subject, keys, cause)
        SELECT 'product', array_agg(key), 'capture'
        FROM (SELECT catentry_id AS key FROM changed UNION SELECT catentry_id FROM replaced) keys
        WHERE key IS NOT NULL GROUP BY key >> 10;
    ELSIF TG_OP = 'TRUNCATE' THEN
        INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('everything', '{0}', 'capture');
    ELSE
        INSERT INTO tidelta.outbox (subject, keys, cause)
        SELECT 'product', array_agg(key), 'capture'
        FROM (SELECT DISTINCT catentry_id AS key FROM changed) keys
        WHERE key IS NOT NULL GROUP BY key >> 10;
    END IF;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    -- The shop's write matters more than the report of it, which healing makes up for.
    RAISE WARNING 'tidelta could not capture a change to %: %', TG_TABLE_NAME, SQLERRM;
    RETURN NULL;
END
$$;
REVOKE ALL ON FUNCTION tidelta.capture_inventory FROM PUBLIC;
CREATE OR REPLACE TRIGGER tidelta_insert AFTER INSERT ON "inventory" REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_inventory();
CREATE OR REPLACE TRIGGER tidelta_update AFTER UPDATE ON "inventory" REFERENCING OLD TABLE AS replaced NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_inventory();
CREATE OR REPLACE TRIGGER tidelta_delete AFTER DELETE ON "inventory" REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_inventory();
CREATE OR REPLACE TRIGGER tidelta_truncate AFTER TRUNCATE ON "inventory"
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_inventory();
-- The function runs with its owner's rights, which must be tidelta's and not a DBA's.
DO $$ BEGIN
    EXECUTE format('ALTER FUNCTION tidelta.capture_inventory OWNER TO %s',
                   (SELECT relowner::regrole FROM pg_class WHERE oid = 'tidelta.outbox'::regclass));
END $$;
COMMIT;
