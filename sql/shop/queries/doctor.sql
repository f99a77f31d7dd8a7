-- name: has_rows
SELECT EXISTS (SELECT FROM {{.}})

-- name: missing_grants
-- The GRANT statements for those of the privileges $2 that the role lacks on the tables $1.
SELECT format('GRANT %s ON %s TO %I;', privilege, string_agg(format('%s.%I', relnamespace::regnamespace, relname), ', ' ORDER BY relname), current_user)
FROM pg_class, unnest($2::text[]) privilege
WHERE oid IN (SELECT to_regclass(name) FROM unnest($1::text[]) name) AND NOT has_table_privilege(oid, privilege)
GROUP BY privilege ORDER BY privilege

-- name: missing_schema
-- The statements that the role still needs, to create or use the schema tidelta.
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
       -- A schema with a CATENTRY table is probably Commerce's.
       ARRAY(SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname IN ('catentry', 'CATENTRY') AND relkind IN ('r', 'p', 'v') ORDER BY 1) AS commerce_schemas

-- name: unplaced
-- The live entries that have no document, for the store with path $1 and catalogs $2.
WITH RECURSIVE {{template "product/placed"}}
SELECT count(*) OVER () AS count, coalesce(rtrim(catentry.partnumber), '') AS name FROM catentry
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

-- name: inventory_systems
SELECT format('%s (INVENTORYSYSTEM %s)', store_id, inventorysystem) FROM store
WHERE store_id = ANY($1::bigint[]) AND inventorysystem <> -2 ORDER BY store_id

-- name: price_list_usages
SELECT DISTINCT identifier FROM sttpcusg JOIN storetpc USING (sttpcusg_id)
WHERE storeent_id = ANY($1::bigint[]) AND identifier NOT IN ('List', 'Master') ORDER BY 1

-- name: dynamic_kits
SELECT coalesce(rtrim(partnumber), '') FROM catentry
WHERE catenttype_id IN ('DynamicKitBean', 'PredDynaKitBean') AND markfordelete = 0
  AND NOT EXISTS (SELECT FROM offer WHERE offer.catentry_id = catentry.catentry_id)
ORDER BY 1
