-- name: backend
SELECT pg_backend_pid()

-- name: configure
-- With the session in the shop's zone, a cast to timestamptz reads a Commerce timestamp correctly. A SQL_ASCII database
-- stores any byte, and would fail a query that returns invalid UTF-8. So the session asks for raw bytes, and invalid bytes
-- are replaced when a document is encoded. The timeouts free the locks of a frozen instance.
SELECT set_config('TimeZone', $1, false),
       set_config('search_path', coalesce(quote_ident(nullif($2, '')), current_setting('search_path')), false),
       set_config('client_encoding', CASE current_setting('server_encoding') WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END, false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('statement_timeout', '120s', false),
       set_config('lock_timeout', '10s', false),
       set_config('idle_in_transaction_session_timeout', '30s', false),
       set_config('jit', 'off', false)

-- name: own_zone
-- Returns the default time zone of a session, and whether that zone equals UTC all year round.
SELECT reset_val AS name,
       (SELECT bool_and(day AT TIME ZONE reset_val = day AT TIME ZONE 'UTC')
        FROM generate_series(now(), now() + interval '1 year', '1 month') day) AS utc
FROM pg_settings WHERE name = 'TimeZone'

-- name: read_only
-- transaction_read_only is also on in every transaction of a standby.
SELECT current_setting('transaction_read_only')::boolean::integer

-- name: now
SELECT clock_timestamp()

-- script: snapshot
-- Locking every table first, without waiting, keeps us out of any deadlock with the shop's DDL,
-- and keeps a later TRUNCATE from emptying a table under the snapshot.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
LOCK TABLE {{.}} IN ACCESS SHARE MODE NOWAIT;
SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint

-- script: ticket
-- Takes a ticket and a snapshot under one advisory lock, so that tickets are in the order of snapshots. The script is one
-- message, so a frozen client cannot hold the lock. The clock keeps tickets rising after the database is restored, which is
-- also why the commit need not wait for the disk.
BEGIN;
SET LOCAL synchronous_commit = off;
SELECT pg_advisory_lock(1953064037, 1);
SELECT setval('tidelta.ticket', greatest(nextval('tidelta.ticket'), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint));
COMMIT;
{{template "session/snapshot" .}};
SELECT currval('tidelta.ticket'), pg_advisory_unlock(1953064037, 1)

-- script: recover
-- Cleans up after a snapshot or a ticket has failed. A rollback alone would not release the ticket lock.
ROLLBACK;
SELECT pg_advisory_unlock_all()

-- name: plan_freely
-- Undoes plan_lookups and plan_scans for the rest of the snapshot.
SELECT set_config(name, NULL, true)
FROM unnest(ARRAY['enable_seqscan', 'enable_hashjoin', 'enable_mergejoin', 'enable_nestloop', 'plan_cache_mode', 'work_mem']) name

-- name: plan_lookups
-- Forces index lookups. A prepared plan may date from when a table was empty, and for 500 ids the planner underestimates
-- the cost of a scan. One generic plan serves every batch, so planning is paid once.
SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
       set_config('enable_mergejoin', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)

-- name: plan_scans
-- A query over whole tables stays linear only without nested loops, which the planner picks when
-- it has no statistics, as just after a load.
SELECT set_config('enable_nestloop', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true),
       set_config('work_mem', '64MB', true)

-- name: set_timeout
-- Sets the statement timeout to $1 milliseconds for the rest of the transaction.
SELECT set_config('statement_timeout', $1::bigint::text, true)
