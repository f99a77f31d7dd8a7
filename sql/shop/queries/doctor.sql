-- name: has_rows
SELECT EXISTS (SELECT FROM {{.}})

-- name: missing_columns
-- Those of the columns $2 of the tables $1 that an existing table lacks.
SELECT upper(needed.of || '.' || needed.name) FROM unnest($1::text[], $2::text[]) AS needed (of, name)
WHERE to_regclass(needed.of) IS NOT NULL
  AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(needed.of) AND attname = needed.name)

-- name: missing_grants
-- The statements that give the role the rights $2 on the tables $1, where it lacks them.
SELECT format('GRANT %s ON %s TO %I;', privilege, string_agg(format('%s.%I', relnamespace::regnamespace, relname), ', ' ORDER BY relname), current_user)
FROM pg_class, unnest($2::text[]) privilege
WHERE oid IN (SELECT to_regclass(name) FROM unnest($1::text[]) name) AND NOT has_table_privilege(oid, privilege)
GROUP BY privilege ORDER BY privilege

-- name: missing_indexes
-- A batch finds its rows by these columns. An index serves if it starts with one of a line's.
SELECT format('CREATE INDEX CONCURRENTLY ON %s.%I (%s);', relnamespace::regnamespace, relname, array_to_string(lookup.columns, ', '))
FROM (VALUES ('catentry', '{catentry_id}'::text[]), ('catentry', '{partnumber}'), ('storecent', '{catentry_id}'),
             ('catentdesc', '{catentry_id}'), ('catentdescovr', '{catentry_id}'),
             ('catentrel', '{catentry_id_parent}'), ('catentrel', '{catentry_id_child}'),
             ('catgpenrel', '{catentry_id}'), ('catgpenrel', '{catgroup_id}'),
             ('massoccece', '{catentry_id_from}'), ('massoccece', '{catentry_id_to}'),
             ('catentryattr', '{catentry_id}'), ('catentryattr', '{attr_id}'), ('catentryattr', '{attrval_id}'),
             ('attrval', '{attrval_id}'), ('attrval', '{attr_id}'), ('attrvaldesc', '{attrval_id}'),
             ('offer', '{catentry_id}'), ('offerprice', '{offer_id}'), ('listprice', '{catentry_id}'), ('inventory', '{catentry_id}'),
             ('seourl', '{tokenname,tokenvalue}'), ('seourlkeyword', '{seourl_id}'),
             ('catgroup', '{catgroup_id}'), ('storecgrp', '{catgroup_id}'), ('catgrpdesc', '{catgroup_id}'),
             ('catgrprel', '{catgroup_id_parent}'), ('catgrprel', '{catgroup_id_child}'),
             ('atchrel', '{bigintobject_id}'), ('atchrel', '{atchtgt_id}'), ('atchast', '{atchtgt_id}'),
             ('atchastlg', '{atchast_id}')) lookup (name, columns)
JOIN pg_class ON pg_class.oid = to_regclass(lookup.name) AND relkind IN ('r', 'p')
WHERE NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                  WHERE indrelid = pg_class.oid AND indisvalid AND indpred IS NULL AND attname = ANY (lookup.columns))
ORDER BY 1

-- name: missing_schema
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

-- name: readable
SELECT has_table_privilege(oid, 'SELECT') FROM pg_class WHERE oid = to_regclass($1)

-- name: server
SELECT current_setting('server_version') AS version, current_setting('server_version_num')::integer / 10000 AS major,
       current_setting('transaction_read_only')::boolean AS read_only, quote_ident(current_user) AS role,
       -- The schemas that seem to hold Commerce.
       ARRAY(SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = 'catentry' AND relkind IN ('r', 'p', 'v') ORDER BY 1) AS commerce_schemas

-- name: unplaced
-- The live entries that have no document, for the store with path $1 and catalogs $2.
WITH RECURSIVE {{template "product/placed"}}
SELECT count(*) OVER () AS count, catentry.partnumber AS name FROM catentry
WHERE catentry.catentry_id IN (TABLE live EXCEPT SELECT catentry_id FROM placed)
ORDER BY 2 LIMIT 5

-- name: unreachable
-- The live categories that no catalog leads to, for the store with path $1 and catalogs $2.
WITH RECURSIVE {{template "shared/reachable_categories"}}
SELECT count(*) OVER () AS count, coalesce(category.identifier, category.catgroup_id::text) AS name
FROM {{template "shared/categories"}} category
WHERE category.catgroup_id IN (TABLE live_category EXCEPT SELECT catgroup_id FROM reachable)
ORDER BY 2 LIMIT 5

-- name: missing_tables
SELECT name FROM unnest($1::text[]) AS name WHERE to_regclass(name) IS NULL

-- name: ours_readable
-- Whether the role can read our schema; NULL if there is none.
SELECT bool_and(has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT'))
FROM pg_class WHERE relnamespace = to_regnamespace('tidelta') AND relname = ANY ($1::text[])
