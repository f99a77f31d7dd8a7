-- part: family
-- A table, and its partitions at any depth. It needs `relation`.
(WITH RECURSIVE family (member) AS (
     SELECT relation::oid UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member)
 SELECT member, relkind AS member_kind FROM family JOIN pg_class ON oid = member)

-- part: found
-- Each changes.Tracked in the JSON `wanted`, with its relation, and whether the role `reader` can read that.
(SELECT tracked.*, relation, relkind AS kind, relnamespace::regnamespace || '.' || quote_ident(relname) AS qualified,
        coalesce(has_any_column_privilege(reader, relation, 'SELECT'), false) AS readable
 FROM jsonb_to_recordset(wanted) AS tracked (id bigint, name text, relations text[], optional boolean, subject text,
                                             key text, changed text, columns text[], digest text, details text)
 CROSS JOIN coalesce(to_regclass(relations[1]), to_regclass(relations[2])) AS relation
 LEFT JOIN pg_class ON pg_class.oid = relation)

-- part: described
-- Those of tracked/found, with the SQL that reads them. Capture and the sweep share it, so their digests agree.
-- The server writes it, because `capture sql` must fit a database that it has not seen.
(SELECT located.*,
        kind IN ('r', 'p') AND NOT EXISTS (SELECT FROM {{template "tracked/family"}} family WHERE member_kind = 'f') AS takes_triggers,
        -- Selected from the table, as `source`: the columns under their declared names, in types that hash exactly.
        concat_ws(', ', declared.list, custom.list) AS shaped_columns,
        -- Selected from those. A row's hash is linear in its columns' hashes, so it is hashed again before it is summed.
        format('(%s)::bigint AS key, hashfloat8extended(hash_record_extended(ROW(%s), 0), 0) >> 20 AS digest, %s AS detail',
               key, digest, coalesce('hashfloat8extended(hash_record_extended(ROW(' || details || '), 0), 0) >> 20', 'NULL::bigint')
        ) AS digest_columns
 FROM {{template "tracked/found"}} located,
 LATERAL (SELECT string_agg(
              CASE WHEN attname IS NULL THEN CASE type WHEN 'text' THEN 'NULL::text' ELSE 'NULL::bigint' END
                   WHEN type = 'text' THEN format('rtrim(source.%I::text) COLLATE "C"', attname)
                   WHEN atttypid::regtype::text ~ '^(smallint|integer|bigint)$' THEN format('source.%I', attname)
                   WHEN atttypid = 'boolean'::regtype THEN format('source.%I::integer', attname)
                   WHEN type IN ('integer', 'bigint') THEN format('source.%I::numeric::bigint', attname)
                   WHEN atttypid::regtype::text ~ '^(real|double precision|date|timestamp.*)$' THEN format('source.%I', attname)
                   ELSE format('source.%I::text COLLATE "C"', attname) -- the hash of a numeric leaves out its sign
              END || ' AS ' || quote_ident(declared_name), ', ' ORDER BY place) AS list
          FROM unnest(columns) WITH ORDINALITY AS listed (entry, place)
          CROSS JOIN LATERAL (VALUES (split_part(entry, ':', 1), split_part(entry, ':', 2))) AS split (declared_name, type)
          LEFT JOIN LATERAL (
              SELECT attname, atttypid FROM pg_attribute
              WHERE attrelid = relation AND attnum > 0 AND lower(attname) = declared_name
                AND has_column_privilege(reader, attrelid, attnum, 'SELECT')
              ORDER BY attname COLLATE "C" DESC LIMIT 1) real_column ON true
          WHERE type <> 'custom') declared,
 LATERAL (SELECT 'ROW(' || CASE WHEN '*:custom' = ANY (columns) AND has_table_privilege(reader, relation, 'SELECT') THEN 'source.*'
                                ELSE string_agg(format('source.%I', attname), ', ' ORDER BY attnum) END
                 || ')::text COLLATE "C" AS custom_columns' AS list
          FROM pg_attribute
          WHERE attrelid = relation AND attnum > 0 AND digest = 'custom_columns'
            AND columns && ARRAY['*:custom', lower(attname) || ':custom']
            AND has_column_privilege(reader, attrelid, attnum, 'SELECT')) custom)

-- part: given
-- What the parts above need, for a query that has the JSON as $1 and reads the tables itself.
(SELECT $1::text::jsonb AS wanted, oid AS reader FROM pg_roles WHERE rolname = current_user) given
