-- Locking every table first, without waiting, keeps us out of any deadlock with the shop's DDL,
-- and keeps a later TRUNCATE from emptying a table under the snapshot.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
LOCK TABLE {{sourceTables}} IN ACCESS SHARE MODE NOWAIT;
SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint
