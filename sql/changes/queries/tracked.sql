-- part: page
{{- /* Reported keys are grouped by this expression, so that an outbox row has at most 1,024 keys. */ -}}
key >> 10{{"" -}}

-- part: details_suffix
{{- /* A report's `changed` is the table's name, with this suffix if only the table's detail columns differ. */ -}}
.details{{"" -}}

-- part: report
-- Adds the keys of the relation `reported` to the outbox, with the given cause and the default action, U.
-- The columns subject, key and changed are as in changes.Tracked. Only the mirror lists a key more than once.
INSERT INTO tidelta.outbox (subject, keys, cause, changed, xact, reported_at)
SELECT subject, array_agg({{if eq . "mirror"}}DISTINCT {{end}}key), '{{.}}',
       nullif(changed, '') || CASE WHEN only_details THEN '{{template "tracked/details_suffix"}}' ELSE '' END, xact, min(reported_at)
FROM reported WHERE key IS NOT NULL GROUP BY xact, 1, 4, {{template "tracked/page"}}

-- part: family
-- Lists the table `relation`, and its partitions at any depth.
(WITH RECURSIVE family (member) AS (
     SELECT relation::oid UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member)
 SELECT member, relkind AS member_kind FROM family JOIN pg_class ON oid = member)

-- part: found
-- Lists each changes.Tracked in the JSON `wanted`, with its relation, and whether the role `reader` can read the relation.
(SELECT tracked.*, relation, relkind AS kind, relnamespace::regnamespace || '.' || quote_ident(relname) AS qualified,
        coalesce(has_any_column_privilege(reader, relation, 'SELECT'), false) AS readable
 FROM ROWS FROM (jsonb_to_recordset(wanted) AS (id bigint, name text, relations text[], optional boolean, subject text,
                                                key text, changed text, columns text[], digest text, details text)) WITH ORDINALITY AS tracked
 CROSS JOIN coalesce(to_regclass(relations[1]), to_regclass(relations[2])) AS relation
 LEFT JOIN pg_class ON pg_class.oid = relation)

-- part: described
-- Adds to tracked/found the SQL that reads each table. Capture and the sweep share this SQL, so their digests agree.
-- The server writes the SQL, because the script of `capture sql` must fit a database that tidelta has not seen.
(SELECT located.*,
        kind IN ('r', 'p') AND NOT EXISTS (SELECT FROM {{template "tracked/family"}} family WHERE member_kind = 'f') AS takes_triggers,
        -- This select list reads the table, aliased `source`. It gives the columns their declared names, and types that hash exactly.
        concat_ws(', ', declared.list, custom.list) AS shaped_columns,
        -- This select list hashes shaped_columns. A record's hash is linear in its columns' hashes, so it is hashed
        -- again, or swapping values between rows would leave the sum unchanged.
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
-- Supplies `wanted` and `reader` to the parts above, for a query that has the JSON as $1 and runs as tidelta's role.
(SELECT $1::text::jsonb AS wanted, oid AS reader FROM pg_roles WHERE rolname = current_user) given
