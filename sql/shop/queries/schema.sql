-- name: columns
-- Describes the columns named $3 in the shop's tables $1 and in our own tables $2. Lower-case names come last, so they win.
SELECT lower(relname) AS table, format('%s.%I', relnamespace::regnamespace, relname) AS relation, relkind::text AS kind,
       has_table_privilege(pg_class.oid, 'SELECT') AS granted_whole,
       attname::text AS name, format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL) AS type,
       typcategory::text AS category, attnotnull AS not_null,
       has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(pg_class.oid, attnum, 'SELECT') AS granted
FROM pg_class
JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND lower(attname) = ANY ($3::text[])
JOIN pg_type ON pg_type.oid = atttypid
WHERE relname = ANY ($1::name[] || $2::name[]) AND relkind IN ('r', 'p', 'v', 'm', 'f')
  AND CASE WHEN relname = ANY ($2::name[]) THEN relnamespace = to_regnamespace('tidelta') ELSE pg_table_is_visible(pg_class.oid) END
ORDER BY relname COLLATE "C", attname COLLATE "C"

-- name: index_keys
-- The first column or expression of each usable index of the tables $1.
SELECT relation, pg_get_indexdef(indexrelid, 1, true) AS key
FROM unnest($1::text[]) relation JOIN pg_index ON indrelid = to_regclass(relation)
WHERE indisvalid AND indpred IS NULL
