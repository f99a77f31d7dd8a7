-- The statements that let the role make, or use, the schema tidelta.
SELECT format('CREATE SCHEMA tidelta AUTHORIZATION %I;', current_user)
WHERE to_regnamespace('tidelta') IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
UNION ALL
SELECT format('GRANT USAGE, CREATE ON SCHEMA tidelta TO %I;', current_user) FROM pg_namespace
WHERE nspname = 'tidelta' AND NOT (has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE'))
UNION ALL
SELECT DISTINCT format('GRANT ALL ON ALL %s IN SCHEMA tidelta TO %I;', CASE relkind WHEN 'S' THEN 'SEQUENCES' ELSE 'TABLES' END, current_user)
FROM pg_class
WHERE relnamespace = to_regnamespace('tidelta') AND relkind IN ('r', 'S') AND NOT has_table_privilege(oid, 'UPDATE')
