-- part: version
-- A number that moves when a row is written: from its transaction's id, which is far cheaper than its
-- digest. The age of a fixed id makes the row's age a constant.
{{if .HasVersions}}hashint8((age(row_xmin) - (SELECT age('3'::xid)::bigint)) & 4294967295){{else}}digest + coalesce(detail, 0){{end}}

-- part: rows
-- The key, digests, version and writer of each row of a changes.Reading. What a query does not use is not computed.
(SELECT key, digest, detail, {{template "sweep/version" .}} AS version, age(row_xmin) AS writer_age
 FROM (SELECT {{.DigestColumns}}, row_xmin FROM shaped) hashed WHERE key IS NOT NULL)

-- part: shaped_columns
{{.ShapedColumns}}, {{if .HasVersions}}source.xmin{{else}}NULL::xid{{end}} AS row_xmin

-- part: scanned
-- For WITH: reads a whole table, and has the buckets that were written since they were stored, and those
-- that have no digests yet. A row that capture saw come may have gone unseen, so its bucket counts too.
shaped AS NOT MATERIALIZED (
    SELECT {{template "sweep/shaped_columns" .}} FROM {{.Relation}} source
), present AS (
    SELECT key >> 5 AS bucket, sum(version)::bigint + {{.Salt}} AS version FROM {{template "sweep/rows" .}} each_row GROUP BY 1
), stored AS (
    SELECT bucket, version, places IS NULL AS undigested FROM tidelta.sweep_bucket WHERE tracked = {{.ID}}
), captured AS (
    SELECT bucket, true AS reported FROM tidelta.sweep_captured WHERE tracked = {{.ID}}
    UNION SELECT unnest(keys) >> 5, true FROM tidelta.outbox WHERE tracked = {{.ID}}
), scanned AS (
    SELECT bucket, coalesce(present.version, 0) AS version,
           present.version IS DISTINCT FROM stored.version OR reported IS NOT NULL AS written
    FROM present FULL JOIN stored USING (bucket) FULL JOIN captured USING (bucket)
    WHERE present.version IS DISTINCT FROM stored.version OR reported OR undigested
)

-- part: has_versions
-- The rows of one of tracked/found show us which transaction wrote them.
(kind IN ('r', 'p', 'm') AND has_table_privilege(relation, 'SELECT'))

-- name: behind
SELECT count(DISTINCT name) AS tables, coalesce(array_agg(DISTINCT name) FILTER (WHERE due_since IS NOT NULL), '{}') AS due,
       greatest(0, extract(epoch FROM now() - min(due_since)))::float8 AS seconds
FROM tidelta.sweep

-- name: busy_sessions
-- The shop's sessions that are in a transaction. Any role can see those.
SELECT now(), ARRAY(
    SELECT DISTINCT pid FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND datname = current_database() AND usesysid IS NOT NULL
      AND NOT {{template "delta/our_session"}}) AS pids

-- name: compare
-- Reports the keys of the buckets $1, which are sorted, whose digests are not what we know them to be,
-- and stores them. What we know is the stored digests plus all that capture has reported since.
-- Reports that are still in the outbox are left out of what is stored, as they reach sweep_captured later.
-- A report has the time of the last scan that did not see its change. With $2, a key that is gone rebuilds every store.
WITH shaped AS NOT MATERIALIZED (
    {{- if .IndexedKey}}
    SELECT found.* FROM unnest($1::bigint[]) AS chosen (bucket), LATERAL (
        SELECT {{template "sweep/shaped_columns" .}} FROM {{.Relation}} source
        WHERE source.{{.IndexedKey}} BETWEEN chosen.bucket << 5 AND (chosen.bucket << 5) + 31 OFFSET 0) found
    {{- else}}
    SELECT * FROM (SELECT {{template "sweep/shaped_columns" .}} FROM {{.Relation}} source) every_row
    WHERE ({{.Key}})::bigint >> 5 = ANY ($1::bigint[])
    {{- end}}
), stored AS (
    SELECT * FROM tidelta.sweep_bucket WHERE tracked = {{.ID}} AND bucket = ANY ($1::bigint[])
), captured AS (
    DELETE FROM tidelta.sweep_captured WHERE tracked = {{.ID}} AND bucket = ANY ($1::bigint[]) RETURNING *
), terms (key, version, writer_age, last_version, digest, detail, to_store) AS (
    SELECT key, version, writer_age, NULL::integer, digest, detail, true FROM {{template "sweep/rows" .}} present
    UNION ALL
    SELECT key, NULL, NULL, NULL, -digest, -detail, true FROM tidelta.outbox, unnest(keys, digests, details) AS moved (key, digest, detail)
    WHERE tracked = {{.ID}} AND key >> 5 = ANY ($1::bigint[])
      AND keys[1] >> 10 BETWEEN ($1::bigint[])[1] >> 5 AND ($1::bigint[])[cardinality($1::bigint[])] >> 5
    UNION ALL
    SELECT (bucket << 5) + place, NULL, NULL, last_version, -digest, -detail, false
    FROM (SELECT bucket, unnest(places) AS place, unnest(versions) AS last_version, unnest(digests) AS digest, unnest(details) AS detail
          FROM stored
          UNION ALL SELECT bucket, unnest(places), NULL, unnest(digests), unnest(details) FROM captured) known
), each_key AS (
    SELECT key, sum(version)::bigint AS version, max(last_version) AS last_version,
           count(version) AS row_count, min(writer_age) AS writer_age,
           sum(digest) <> 0 AS differs, coalesce(sum(detail) <> 0, false) AS details_differ,
           sum(digest) FILTER (WHERE to_store)::bigint AS digest, sum(detail) FILTER (WHERE to_store)::bigint AS detail
    FROM terms GROUP BY key
), each_bucket AS (
    SELECT key >> 5 AS bucket, sum(version)::bigint + {{.Salt}} AS version,
           array_agg((key & 31)::smallint) AS places, array_agg(digest) AS digests, array_agg(detail) AS details,
           array_agg((version & 2147483647)::integer) AS versions, sum(row_count * hashint8(key))::bigint AS members
    FROM each_key WHERE digest IS NOT NULL GROUP BY 1
), undigested AS (
    SELECT bucket, stored.version IS DISTINCT FROM each_bucket.version AS written
    FROM stored FULL JOIN each_bucket USING (bucket) WHERE stored.tracked IS NOT NULL AND stored.places IS NULL
), swept AS (
    SELECT coalesce(scanned_at, '0001-01-01 00:00+00') AS scanned_at FROM tidelta.sweep WHERE tracked = {{.ID}}
), passed (writer_age) AS (
    -- A key that was written and is as before may have been otherwise in between. A row that has
    -- left its key may have passed through another.
    SELECT writer_age FROM each_key WHERE version & 2147483647 <> last_version AND NOT differs
    UNION ALL
    SELECT writer_age FROM each_key WHERE key >> 5 IN (
        SELECT bucket FROM stored FULL JOIN each_bucket USING (bucket)
        WHERE stored.version IS DISTINCT FROM each_bucket.version AND stored.members IS DISTINCT FROM each_bucket.members)
), doubted AS (
    INSERT INTO tidelta.doubt (since, last_write)
    SELECT (TABLE swept), pg_current_xact_id()::text::bigint - min(writer_age) FROM passed HAVING min(writer_age) IS NOT NULL
), unreported AS (
    SELECT key, differs, version IS NULL AS gone FROM each_key
    WHERE (differs OR details_differ) AND key >> 5 NOT IN (SELECT bucket FROM undigested)
    -- Of a bucket that has no digests we know only that it was written, so all its keys are reported, deleted ones too.
    UNION ALL SELECT (bucket << 5) + generate_series(0, 31), true, false FROM undigested WHERE written
), emptied AS (
    DELETE FROM tidelta.sweep_bucket
    WHERE tracked = {{.ID}} AND bucket = ANY (ARRAY(SELECT bucket FROM stored EXCEPT SELECT bucket FROM each_bucket))
), kept AS (
    INSERT INTO tidelta.sweep_bucket SELECT {{.ID}}, * FROM each_bucket
    ON CONFLICT (tracked, bucket) DO UPDATE
    SET version = excluded.version, places = excluded.places, digests = excluded.digests, details = excluded.details,
        versions = excluded.versions, members = excluded.members
)
INSERT INTO tidelta.outbox (subject, keys, cause, changed, reported_at)
SELECT CASE WHEN gone AND $2 THEN 'everything' ELSE '{{.Subject}}' END, array_agg(key), 'sweep',
       nullif('{{.Changed}}', '') || CASE WHEN differs THEN '' ELSE '.details' END, (TABLE swept)
FROM unreported GROUP BY 1, 4, key >> 10
RETURNING id

-- name: counters
-- For each of the JSON $1, a text that changes after a write to its table, or to any partition or table
-- behind it. It reads no table and takes no lock on one.
WITH RECURSIVE found AS (
    SELECT found.* FROM {{template "tracked/given"}}, LATERAL {{template "tracked/found"}} found
), behind (id, member, is_function) AS (
    SELECT id, relation::oid, false FROM found WHERE readable
    UNION
    SELECT id, next.* FROM behind, LATERAL (
        SELECT inhrelid, false FROM pg_inherits WHERE inhparent = member
        UNION ALL
        SELECT refobjid, refclassid = 'pg_proc'::regclass
        FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
        WHERE ev_class = member AND refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass)) next
), counted AS (
    SELECT id, sum(greatest(reltuples, pg_stat_get_live_tuples(member)))::bigint AS row_count,
           bool_or(is_function OR relkind = 'f') OR NOT current_setting('track_counts')::boolean AS uncounted,
           -- TRUNCATE and DDL show in the catalog.
           string_agg(concat_ws(' ', member, relfilenode, class_version, (SELECT array_agg(xmin) FROM pg_rewrite WHERE ev_class = member),
                                pg_stat_get_tuples_deleted(member)), ' ' ORDER BY member) AS removals,
           string_agg(concat_ws(' ', pg_stat_get_tuples_inserted(member), pg_stat_get_tuples_updated(member)), ' ' ORDER BY member) AS writes
    FROM behind LEFT JOIN LATERAL (
        SELECT reltuples, relkind, relfilenode, xmin AS class_version FROM pg_class WHERE oid = member OFFSET 0) class ON true
    GROUP BY id
)
SELECT id, coalesce(kind IN ('v', 'm', 'f'), false) AS is_view, coalesce(row_count, 0) AS row_count,
       EXISTS (SELECT FROM tidelta.sweep WHERE tracked = id) AS begun,
       -- A session may turn its counting off, so every table is read each hour, at another moment for each table.
       concat_ws(' ', removals, writes, lapses, (extract(epoch FROM now())::bigint + id % 3600) / 3600) AS counters,
       -- Where rows have no versions, no kind of write leaves a trace in them.
       concat_ws(' ', removals, CASE WHEN NOT {{template "sweep/has_versions"}} THEN writes END, lapses) AS removals,
       period IS NULL AS reliable
FROM found LEFT JOIN counted USING (id),
     -- Counters that may miss a write count as moved every so often. PostgreSQL 14 keeps an idle session's counts back.
     LATERAL (SELECT CASE WHEN uncounted THEN 20 WHEN current_setting('server_version_num')::integer < 150000 THEN 120 END AS period) unreliable,
     -- Counts are also lost in a reset, a crash or a failover.
     concat_ws(' ', extract(epoch FROM now())::bigint / period, pg_stat_get_bgwriter_stat_reset_time(), pg_postmaster_start_time(),
               (SELECT pg_stat_get_db_stat_reset_time(oid) FROM pg_database WHERE datname = current_database())) AS lapses

-- name: describe
SELECT id, qualified AS relation, shaped_columns, digest_columns,
       (takes_triggers OR kind = 'm') AND {{template "sweep/has_versions"}} AS has_versions,
       coalesce((SELECT quote_ident(attname)
                 FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                 JOIN pg_opclass ON pg_opclass.oid = indclass[0] JOIN pg_am ON pg_am.oid = opcmethod
                 WHERE indrelid = relation AND indisvalid AND indpred IS NULL AND amname = 'btree'
                   AND lower(attname) = btrim(key, '"') AND atttypid::regtype::text ~ '^(smallint|integer|bigint|numeric)$'
                 LIMIT 1), '') AS indexed_key,
       hashtext(shaped_columns || digest_columns)::bigint AS salt
FROM {{template "tracked/given"}}, LATERAL {{template "tracked/described"}} described
WHERE readable

-- name: forget
WITH buckets AS (
    DELETE FROM tidelta.sweep_bucket WHERE tracked = ANY (ARRAY(SELECT tracked FROM tidelta.sweep WHERE tracked <> ALL ($1::bigint[])))
), captured AS (
    DELETE FROM tidelta.sweep_captured WHERE tracked <> ALL ($1::bigint[])
)
DELETE FROM tidelta.sweep WHERE tracked <> ALL ($1::bigint[])

-- name: lock
-- Two instances may both lead for a moment. They then compare in turn.
SELECT tracked FROM tidelta.sweep WHERE tracked = $1 FOR UPDATE

-- name: note_due
-- Of the tables $1, those of $2 have been due for $3 seconds, and the others are not due.
UPDATE tidelta.sweep
SET due_since = now() - make_interval(secs => ($3::float8[])[array_position($2::bigint[], tracked)])
WHERE tracked = ANY ($1::bigint[]) AND (due_since IS NOT NULL OR tracked = ANY ($2::bigint[]))

-- name: note_scan
-- A row that came and went leaves no trace but in the counters. So if the removals $2 of the table $1 have moved, a
-- state may have passed since they were last known to be complete. The other parameters are as in changes.ScanNote.
-- Returns the time before which no doubt of the table is still to come.
WITH doubted AS (
    INSERT INTO tidelta.doubt (since) SELECT greatest(counted_at, $4) FROM tidelta.sweep WHERE tracked = $1 AND removals <> $2
), noted AS (
    UPDATE tidelta.sweep
    SET removals = $2, scanned_at = greatest(scanned_at, $4, $5),
        counted_at = greatest(counted_at, $4, coalesce($3, CASE WHEN removals IS DISTINCT FROM $2 THEN now() END))
    WHERE tracked = $1
    RETURNING least(scanned_at, counted_at) AS settled_at
)
SELECT coalesce((TABLE noted), $4)
WHERE set_config('synchronous_commit', 'off', true) IS NOT NULL -- after a crash the next scan notes the same

-- name: plan
-- With no parallel workers, a statement cannot use more CPU than the time that it takes. Giving up on a
-- lock well before deadlock_timeout keeps us out of any deadlock with the shop's DDL.
SELECT set_config('max_parallel_workers_per_gather', '0', true) || set_config('lock_timeout', '100ms', true)
    || set_config('work_mem', '64MB', true) || set_config('enable_sort', 'off', true)
    || set_config('plan_cache_mode', 'force_custom_plan', true) || set_config('statement_timeout', '30min', true)

-- name: start
-- The first scan of a table stores only the versions of its buckets. They never leave the database, as they may be millions.
WITH {{if .Relation}}{{template "sweep/scanned" .}},{{end}}
begun AS (INSERT INTO tidelta.sweep (tracked, name) VALUES ({{.ID}}, $1) ON CONFLICT DO NOTHING RETURNING tracked)
{{- if .Relation}}, first_seen AS (
    INSERT INTO tidelta.sweep_bucket (tracked, bucket, version) SELECT tracked, bucket, version FROM begun, scanned ON CONFLICT DO NOTHING
){{end}}
SELECT tracked FROM begun

-- name: undigested
SELECT bucket FROM tidelta.sweep_bucket WHERE tracked = $1 AND bucket >= $2 AND places IS NULL ORDER BY bucket LIMIT $3

-- name: versions
WITH {{template "sweep/scanned" .}}
SELECT coalesce(array_agg(bucket) FILTER (WHERE written), '{}') AS written, coalesce(bool_or(NOT written), false) AS undigested FROM scanned
