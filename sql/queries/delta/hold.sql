-- Notes the shop's transactions that may have relied on a delta row of the outbox rows $1: those
-- that lock a delta table, and those that have a snapshot, in which the row may still stand.
-- Any role can see both. A prepared transaction has locks but no session.
WITH session AS (
    SELECT pid, application_name = current_setting('application_name') AND usename = session_user AS ours, backend_xmin
    FROM pg_stat_activity WHERE datname = current_database() AND usesysid IS NOT NULL
), awaited AS (
    SELECT DISTINCT virtualtransaction
    FROM pg_locks LEFT JOIN session USING (pid)
    WHERE (pid IS NULL OR NOT ours)
      AND (locktype = 'virtualxid' AND backend_xmin IS NOT NULL
           OR database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND relation IN ('ti_delta_catentry'::regclass, 'ti_delta_catgroup'::regclass) AND mode <> 'SIReadLock')
)
INSERT INTO tidelta.held
SELECT virtualtransaction, subject, keys FROM awaited, tidelta.outbox WHERE id = ANY ($1::bigint[])
