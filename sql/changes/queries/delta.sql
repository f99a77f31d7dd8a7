-- part: change
CASE action WHEN 'F' THEN 'master_catalog' ELSE '{{.Subject}}' END AS subject,
CASE action WHEN 'F' THEN mastercatalog_id ELSE {{.Column}} END::bigint AS key,
CASE action WHEN 'D' THEN 'D' ELSE 'U' END AS action,
xmin::text::bigint AS xact,
least({{template "time/instant" "lastupdate"}}, now()) AS reported_at

-- part: ours
-- Leaves out another indexer's locks and markers: rows with the action P, and rows with the id -1 unless the action is F.
(action = 'F' OR action IS DISTINCT FROM 'P' AND {{.Column}} <> -1)

-- part: our_session
-- Is true for a row of pg_stat_activity that is one of tidelta's own sessions.
(application_name = current_setting('application_name') AND usename = session_user)

-- part: merge_pending
ON CONFLICT (awaited_hash, looks, subject, bucket) DO UPDATE SET keys = ARRAY(SELECT DISTINCT unnest(held.keys || excluded.keys))
WHERE NOT held.keys @> excluded.keys

-- name: take
-- Moves up to $3 delta rows to the outbox: rows of the transactions $1 if $2 is true, and otherwise of all others. A crash
-- that loses this commit also puts the rows back, so the commit need not wait for the disk.
WITH taken AS (
    DELETE FROM {{.Name}}
    WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM {{.Name}}
        WHERE {{template "delta/ours" .}} AND (xmin = ANY (ARRAY(SELECT unnest($1::bigint[])::text::xid))) = $2
        LIMIT $3 FOR UPDATE SKIP LOCKED))
    RETURNING {{template "delta/change" .}}
), kept AS (
    INSERT INTO tidelta.outbox (subject, keys, action, cause, xact, reported_at)
    SELECT subject, array_agg(key), action, 'delta', xact, min(reported_at)
    FROM taken GROUP BY subject, action, xact, key >> 10
)
SELECT count(*) FROM taken HAVING set_config('synchronous_commit', 'off', true) IS NOT NULL

-- name: add_pending
-- Records the keys of the outbox rows $1 with the open transactions that may rely on their delta rows. Such a transaction
-- locks a delta table, or has a snapshot in which the row may still exist. Any role can see both facts. A prepared
-- transaction has locks but no session.
WITH session AS (
    SELECT pid, {{template "delta/our_session"}} AS ours, backend_xmin
    FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
), still_open AS (
    SELECT array_agg(DISTINCT virtualtransaction ORDER BY virtualtransaction) AS awaited
    FROM pg_locks LEFT JOIN session USING (pid)
    WHERE (pid IS NULL OR NOT ours)
      AND (locktype = 'virtualxid' AND backend_xmin IS NOT NULL
           OR database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND relation IN ('ti_delta_catentry'::regclass, 'ti_delta_catgroup'::regclass) AND mode <> 'SIReadLock')
)
INSERT INTO tidelta.held (awaited, awaited_hash, subject, bucket, keys)
SELECT awaited, hashtextextended(awaited::text, 0), subject, key >> 10, array_agg(DISTINCT key)
FROM still_open, tidelta.outbox, unnest(keys) AS key
WHERE awaited IS NOT NULL AND id = ANY ($1::bigint[])
GROUP BY awaited, subject, key >> 10
{{template "delta/merge_pending"}}

-- name: observe
-- Reports delta rows without taking them. A feed that finds a row writes no new row, so a row is reported when it appears or
-- changes, and again when it is removed. With $1 every row is read, and otherwise only locked rows. With $2, unchanged rows
-- are reported too.
WITH present AS (
    SELECT subject, key, sum(hashtext(xact::text))::bigint AS version,
           min(action) AS action, max(xact) AS xact, max(reported_at) AS reported_at
    FROM (SELECT {{template "delta/change" .}} FROM {{.Name}}
          WHERE {{template "delta/ours" .}} AND ($1 OR xmax <> '0')) change
    GROUP BY subject, key
), difference AS (
    SELECT subject, key, present.version, action, xact, reported_at, present.version IS NOT DISTINCT FROM seen.version AS same
    FROM present FULL JOIN (SELECT * FROM tidelta.seen WHERE source = '{{.Name}}') seen USING (subject, key)
    WHERE present.version IS DISTINCT FROM seen.version OR $2 AND subject <> 'master_catalog'
), forgotten AS (
    DELETE FROM tidelta.seen USING difference
    WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (difference.subject, difference.key) AND difference.version IS NULL
), remembered AS (
    INSERT INTO tidelta.seen SELECT '{{.Name}}', subject, key, version FROM difference WHERE version IS NOT NULL AND NOT same
    ON CONFLICT (source, subject, key) DO UPDATE SET version = excluded.version
)
INSERT INTO tidelta.outbox (subject, keys, action, cause, xact, reported_at)
SELECT subject, array_agg(key), coalesce(action, 'U'), 'delta',
       coalesce(xact, pg_current_xact_id()::xid::text::bigint), coalesce(min(reported_at), now())
FROM difference GROUP BY subject, action, xact, key >> 10

-- name: report_pending
-- Reports pending keys again when the first of their awaited transactions has ended, and when the last has. For the
-- transactions between, the pause after a report grows from 30 seconds to 32 minutes, so that the shop's readers cannot
-- multiply the work. $1 skips that pause, for `wait`. An F row costs a rebuild, so it waits for the last transaction.
WITH still_open (names) AS MATERIALIZED (
    SELECT array_agg(DISTINCT virtualtransaction) FROM pg_locks
), due AS (
    DELETE FROM tidelta.held USING still_open
    WHERE NOT awaited && names OR NOT awaited <@ names AND subject <> 'master_catalog' AND ($1 OR not_before <= now())
    RETURNING subject, bucket, keys, least(looks + 1, 4) AS looks,
              ARRAY(SELECT name FROM unnest(awaited) AS name WHERE name = ANY (names) ORDER BY name) AS awaited
), kept AS (
    INSERT INTO tidelta.held (awaited, awaited_hash, looks, subject, bucket, keys, not_before)
    SELECT awaited, hashtextextended(awaited::text, 0), looks, subject, bucket, array_agg(DISTINCT key),
           now() + interval '30 seconds' * 4 ^ (looks - 1)
    FROM due, unnest(keys) AS key WHERE awaited <> '{}'
    GROUP BY awaited, looks, subject, bucket
    {{template "delta/merge_pending"}}
)
INSERT INTO tidelta.outbox (subject, keys, cause)
SELECT subject, array_agg(DISTINCT key), 'second-look' FROM due, unnest(keys) AS key GROUP BY subject, bucket

-- name: count_pending
SELECT coalesce(sum(cardinality(keys)), 0) FROM tidelta.held

-- name: waiting
-- A LASTUPDATE from before the poller's last poll, or in the future, cannot be when the change was made.
SELECT count(*) AS count, min(greatest(nullif(reported_at, now()), (SELECT at FROM tidelta.drained))) AS oldest
FROM (SELECT {{template "delta/change" .}} FROM {{.Name}} WHERE {{template "delta/ours" .}}) change
WHERE NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (change.subject, change.key))

-- name: waiting_ids
-- Finds the changes of the ids $1 that have not reached Kafka, and names the table that each is in.
SELECT '{{.Name}}' AS place, change.key AS id
FROM (SELECT {{template "delta/change" .}} FROM {{.Name}}
      WHERE {{.Column}} = ANY($1::bigint[]) AND action IS DISTINCT FROM 'F' AND {{template "delta/ours" .}}) change
WHERE NOT EXISTS (SELECT FROM tidelta.seen WHERE source = '{{.Name}}' AND (seen.subject, seen.key) = (change.subject, change.key))
UNION
SELECT 'the outbox', key FROM tidelta.outbox, unnest(keys) key
WHERE subject = '{{.Subject}}' AND keys && $1::bigint[] AND key = ANY($1::bigint[])
ORDER BY 1, 2
