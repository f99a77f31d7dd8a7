-- script: create_schema
-- IF NOT EXISTS would need the right to create schemas even when a DBA has made ours.
DO $$
BEGIN
    PERFORM pg_advisory_xact_lock(1953064037, 2);
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tidelta') THEN
        CREATE SCHEMA tidelta;
    END IF;
END
$$

-- name: record
INSERT INTO tidelta.installation (env) VALUES ($1) ON CONFLICT DO NOTHING
