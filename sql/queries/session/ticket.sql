-- One message, so that a frozen client cannot hold the lock. Under it, the order of tickets is
-- the order of snapshots. The clock keeps tickets rising after the database is restored, which
-- is also why the commit need not wait for the disk.
BEGIN;
SET LOCAL synchronous_commit = off;
SELECT pg_advisory_lock(1953064037, 1);
SELECT setval('tidelta.ticket', greatest(nextval('tidelta.ticket'), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint));
COMMIT;
{{template "session/snapshot"}};
SELECT currval('tidelta.ticket'), pg_advisory_unlock(1953064037, 1)
