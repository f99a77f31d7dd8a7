-- name: custom_state
-- Whether the table $1 has working triggers that report the key $2.
SELECT count(*) = 4
FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
WHERE tgrelid = to_regclass($1) AND tgname LIKE 'tidelta\_%' AND tgenabled IN ('O', 'A') AND strpos(prosrc, $2) > 0

-- name: functions
SELECT quote_ident(proname) FROM pg_proc
WHERE pronamespace = to_regnamespace('tidelta') AND proname LIKE 'capture\_%' ORDER BY 1

-- script: install
-- {{.Name}}
BEGIN;
SET LOCAL lock_timeout = '250ms';
CREATE OR REPLACE FUNCTION tidelta.capture_{{.Name}}() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '500ms' AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        {{- range .Reports}}
        INSERT INTO tidelta.outbox (subject, keys, cause)
        SELECT '{{.Subject}}', array_agg(key), 'capture'
        FROM (SELECT {{.Key}} AS key FROM changed UNION SELECT {{.Key}} FROM replaced) keys
        WHERE key IS NOT NULL GROUP BY key >> 10;
        {{- end}}
    ELSIF TG_OP = 'TRUNCATE' THEN
        INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('everything', '{0}', 'capture');
    ELSE
        {{- range .Reports}}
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

-- script: remove
BEGIN;
SET LOCAL lock_timeout = '250ms';
DROP FUNCTION IF EXISTS tidelta.{{.}} CASCADE;
COMMIT

-- name: state
SELECT name AS table, (SELECT count(*) FROM pg_trigger
              WHERE tgrelid = to_regclass(name) AND tgname LIKE 'tidelta\_%' AND tgenabled IN ('O', 'A')) = 4 AS captured
FROM string_to_table('{{tableNames}}', ', ') AS name
