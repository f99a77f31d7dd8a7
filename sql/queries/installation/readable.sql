-- Whether the role can read our schema; NULL if there is none.
SELECT bool_and(has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT'))
FROM pg_class WHERE relnamespace = to_regnamespace('tidelta') AND relname = ANY ($1::text[])
