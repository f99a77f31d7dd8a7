-- name: become_owner
-- Switches to the role that owns our tables, or that owns the schema while it is empty.
SELECT set_config('role', pg_get_userbyid(coalesce(relowner, nspowner)), false)
FROM pg_namespace LEFT JOIN pg_class ON relnamespace = pg_namespace.oid AND relname = 'schema_version'
WHERE nspname = 'tidelta' AND pg_has_role(coalesce(relowner, nspowner), 'MEMBER')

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

-- script: key_version_table
-- The migrator creates its table without a key. Under a publication FOR ALL TABLES, such a table refuses updates.
DO $$
BEGIN
    PERFORM pg_advisory_xact_lock(1953064037, 2);
    IF NOT EXISTS (SELECT FROM pg_index WHERE indrelid = 'tidelta.schema_version'::regclass AND indisprimary) THEN
        ALTER TABLE tidelta.schema_version ADD PRIMARY KEY (version);
    END IF;
END
$$

-- name: record
INSERT INTO tidelta.installation (env, event_format) VALUES ($1, $2)
ON CONFLICT (only_row) DO UPDATE SET event_format = $2 WHERE installation.event_format < $2 AND installation.env = $1
