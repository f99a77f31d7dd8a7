-- {{.Name}}
BEGIN;
SET LOCAL lock_timeout = '250ms';
CREATE OR REPLACE FUNCTION tidelta.capture_{{.Name}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        {{- range .Sources}}
        INSERT INTO tidelta.outbox (subject, keys, cause)
        SELECT '{{.Subject}}', array_agg(key), 'capture'
        FROM (SELECT {{.Key}} AS key FROM changed UNION SELECT {{.Key}} FROM replaced) keys
        WHERE key IS NOT NULL GROUP BY key >> 10;
        {{- end}}
    ELSIF TG_OP = 'TRUNCATE' THEN
        INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('everything', '{0}', 'capture');
    ELSE
        {{- range .Sources}}
        INSERT INTO tidelta.outbox (subject, keys, cause)
        SELECT '{{.Subject}}', array_agg(key), 'capture'
        FROM (SELECT DISTINCT {{.Key}} AS key FROM changed) keys
        WHERE key IS NOT NULL GROUP BY key >> 10;
        {{- end}}
    END IF;
    RETURN NULL;
EXCEPTION WHEN OTHERS THEN
    -- The shop's write matters more than the report of it, which healing makes up for.
    RAISE WARNING 'tidelta could not capture a change to %: %', TG_TABLE_NAME, SQLERRM;
    RETURN NULL;
END
$$;
REVOKE ALL ON FUNCTION tidelta.capture_{{.Name}} FROM PUBLIC;
CREATE OR REPLACE TRIGGER tidelta_insert AFTER INSERT ON {{.Qualified}} REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_{{.Name}}();
CREATE OR REPLACE TRIGGER tidelta_update AFTER UPDATE ON {{.Qualified}} REFERENCING OLD TABLE AS replaced NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_{{.Name}}();
CREATE OR REPLACE TRIGGER tidelta_delete AFTER DELETE ON {{.Qualified}} REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_{{.Name}}();
CREATE OR REPLACE TRIGGER tidelta_truncate AFTER TRUNCATE ON {{.Qualified}}
    FOR EACH STATEMENT EXECUTE FUNCTION tidelta.capture_{{.Name}}();
-- The function runs with its owner's rights, which must be tidelta's and not a DBA's.
DO $$ BEGIN
    EXECUTE format('ALTER FUNCTION tidelta.capture_{{.Name}} OWNER TO %s',
                   (SELECT relowner::regrole FROM pg_class WHERE oid = 'tidelta.outbox'::regclass));
END $$;
COMMIT;
