-- Reports rows without taking them: when they appear or change, and again when they go, because a
-- feed that finds a row writes none. $1: every row, not only those that a transaction has locked.
-- $2: report the rows that stand once more, for the same reason.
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
