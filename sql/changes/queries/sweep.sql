-- part: version
-- A row's version is a number that changes when the row is written. It comes from the id of the writing transaction,
-- which is far cheaper than a digest. Subtracting the age of a fixed id keeps the number constant as time passes.
{{if .HasVersions}}hashint8((age(row_xmin) - (SELECT age('3'::xid)::bigint)) & 4294967295){{else}}digest + coalesce(detail, 0){{end}}

-- part: rows
-- Lists the key, hashes, version and transaction age of each row of `shaped`. PostgreSQL computes only the columns in use.
(SELECT key, digest, detail, {{template "sweep/version" .}} AS version, age(row_xmin) AS writer_age
 FROM (SELECT {{.DigestColumns}}, row_xmin FROM shaped) hashed WHERE key IS NOT NULL)

-- part: shaped_columns
{{.ShapedColumns}}, {{if .HasVersions}}source.xmin{{else}}NULL::xid{{end}} AS row_xmin

-- part: scanned
-- These CTEs read a whole table. `scanned` lists the buckets (ranges of 32 keys) that were written since they were
-- stored, or that lack digests. A bucket that capture has reported counts as written, since the captured row may have
-- been deleted later with triggers off.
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
-- Is true if we can read which transaction wrote each row of a relation of tracked/found.
(kind IN ('r', 'p', 'm') AND has_table_privilege(relation, 'SELECT'))

-- name: behind
SELECT count(DISTINCT name) AS tables, coalesce(array_agg(DISTINCT name) FILTER (WHERE due_since IS NOT NULL), '{}') AS due,
       greatest(0, extract(epoch FROM now() - min(due_since)))::float8 AS seconds
FROM tidelta.sweep

-- name: busy_sessions
-- Lists the shop's sessions that are in a transaction. It reads pg_locks, which shows them to any role.
SELECT now(), ARRAY(
    SELECT DISTINCT pid FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'virtualxid' AND datname = current_database() AND usesysid IS NOT NULL
      AND NOT {{template "delta/our_session"}}) AS pids

-- name: compare
-- Reports the changed keys in the sorted buckets $1, and stores their new digests (sums of their rows' hashes). A key has
-- changed if its digest is not the stored digest plus the differences that capture has recorded since. Differences that
-- are still in the outbox are left out of the stored digests, since they reach sweep_captured later. A report is dated at
-- the last scan that did not see the change. With $2, a deleted key rebuilds every store.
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
    -- Finds signs of a temporary state. A key that was written but is unchanged may have had other values in between,
    -- even if capture reported the key. A row that has joined or left a key may have had a third key in between.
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
    -- If a bucket was written before it had digests, any of its 32 keys may have changed, so all are reported.
    UNION ALL SELECT (bucket << 5) + generate_series(0, 31), true, false FROM undigested WHERE written
), emptied AS (
    DELETE FROM tidelta.sweep_bucket
    WHERE tracked = {{.ID}} AND bucket = ANY (ARRAY(SELECT bucket FROM stored EXCEPT SELECT bucket FROM each_bucket))
), kept AS (
    INSERT INTO tidelta.sweep_bucket SELECT {{.ID}}, * FROM each_bucket
    ON CONFLICT (tracked, bucket) DO UPDATE
    SET version = excluded.version, places = excluded.places, digests = excluded.digests, details = excluded.details,
        versions = excluded.versions, members = excluded.members
), reported AS (
    SELECT CASE WHEN gone AND $2 THEN 'everything' ELSE '{{.Subject}}' END AS subject, key, '{{.Changed}}' AS changed,
           NOT differs AS only_details, pg_current_xact_id()::xid::text::bigint AS xact, (TABLE swept) AS reported_at
    FROM unreported
)
{{template "tracked/report" "sweep" -}}
RETURNING id

-- name: stats
-- Gives the changes.TableStats of each table of the JSON $1. The counters include the table's partitions and,
-- for a view, the tables behind it.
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
           -- No counter shows TRUNCATE or DDL, so the catalog's row versions and file numbers are included.
           string_agg(concat_ws(' ', member, relfilenode, class_version, (SELECT array_agg(xmin) FROM pg_rewrite WHERE ev_class = member),
                                pg_stat_get_tuples_deleted(member)), ' ' ORDER BY member) AS removals,
           string_agg(concat_ws(' ', pg_stat_get_tuples_inserted(member), pg_stat_get_tuples_updated(member)), ' ' ORDER BY member) AS writes
    FROM behind LEFT JOIN LATERAL (
        SELECT reltuples, relkind, relfilenode, xmin AS class_version FROM pg_class WHERE oid = member OFFSET 0) class ON true
    GROUP BY id
)
SELECT id, coalesce(kind IN ('v', 'm', 'f'), false) AS is_view, coalesce(row_count, 0) AS row_count,
       EXISTS (SELECT FROM tidelta.sweep WHERE tracked = id) AS scanned,
       -- A session may turn track_counts off, so this text also changes once an hour, at a different time for each table.
       concat_ws(' ', removals, writes, lapses, (extract(epoch FROM now())::bigint + id % 3600) / 3600) AS writes,
       -- Without xmin, as in a view, an update that was undone leaves no trace in the rows, so every write counts here.
       concat_ws(' ', removals, CASE WHEN NOT {{template "sweep/has_versions"}} THEN writes END, lapses) AS removals,
       period IS NULL AS reliable
FROM found LEFT JOIN counted USING (id),
     -- Counters that may miss a write are treated as changed every `period` seconds. PostgreSQL 14 may never flush an idle session's counts.
     LATERAL (SELECT CASE WHEN uncounted THEN 20 WHEN current_setting('server_version_num')::integer < 150000 THEN 120 END AS period) unreliable,
     -- Counts are also lost in a reset, a crash or a failover.
     concat_ws(' ', extract(epoch FROM now())::bigint / period, pg_stat_get_bgwriter_stat_reset_time(), pg_postmaster_start_time(),
               (SELECT pg_stat_get_db_stat_reset_time(oid) FROM pg_database WHERE datname = current_database())) AS lapses

-- name: describe
-- Gives the changes.Description of each table of the JSON $1, in the same order. An unreadable table has no relation.
SELECT CASE WHEN readable THEN qualified ELSE '' END AS relation, coalesce(shaped_columns, '') AS shaped_columns, digest_columns,
       readable AND (takes_triggers OR kind = 'm') AND {{template "sweep/has_versions"}} AS has_versions,
       coalesce((SELECT quote_ident(attname)
                 FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                 JOIN pg_opclass ON pg_opclass.oid = indclass[0] JOIN pg_am ON pg_am.oid = opcmethod
                 WHERE indrelid = relation AND indisvalid AND indpred IS NULL AND amname = 'btree'
                   AND lower(attname) = btrim(key, '"') AND atttypid::regtype::text ~ '^(smallint|integer|bigint|numeric)$'
                 LIMIT 1), '') AS indexed_key,
       coalesce(hashtext(shaped_columns || digest_columns), 0)::bigint AS salt
FROM {{template "tracked/given"}}, LATERAL {{template "tracked/described"}} described
ORDER BY ordinality

-- name: forget
WITH buckets AS (
    DELETE FROM tidelta.sweep_bucket WHERE tracked = ANY (ARRAY(SELECT tracked FROM tidelta.sweep WHERE tracked <> ALL ($1::bigint[])))
), captured AS (
    DELETE FROM tidelta.sweep_captured WHERE tracked <> ALL ($1::bigint[])
)
DELETE FROM tidelta.sweep WHERE tracked <> ALL ($1::bigint[])

-- name: lock
-- Two instances may both lead for a moment. This lock makes them compare a table one after the other.
SELECT tracked FROM tidelta.sweep WHERE tracked = $1 FOR UPDATE

-- name: save_due
-- Records that the tables $1 have been waiting for a sweep for the intervals $2. NULL means that a table is up to date.
UPDATE tidelta.sweep SET due_since = now() - due_for
FROM unnest($1::bigint[], $2::interval[]) AS given (id, due_for)
WHERE tracked = id AND (due_since IS NOT NULL OR due_for IS NOT NULL)

-- name: save_scan
-- Records a scan of the table $1, with $2 to $5 as in changes.ScanRecord. A row that was inserted and deleted between two
-- scans shows only in the count of deletes, $2, so a changed count records a doubt: see changes.Receipt. Returns a time
-- before which no future doubt of the table starts.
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
WHERE set_config('synchronous_commit', 'off', true) IS NOT NULL -- if a crash loses this commit, the next scan records the same

-- name: plan
-- With no parallel workers, a statement cannot use more CPU than the time that it takes. Giving up on a
-- lock well before deadlock_timeout keeps us out of any deadlock with the shop's DDL.
SELECT set_config('max_parallel_workers_per_gather', '0', true) || set_config('lock_timeout', '100ms', true)
    || set_config('work_mem', '64MB', true) || set_config('enable_sort', 'off', true)
    || set_config('plan_cache_mode', 'force_custom_plan', true)

-- name: start
-- The first scan of a table stores only a version for each bucket of 32 keys. There may be millions of buckets, so they
-- are not sent to the client.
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
