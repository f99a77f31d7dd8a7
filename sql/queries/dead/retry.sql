-- $2: only those that are due. The next time is set here too, in case this retry is lost.
WITH chosen AS (
    UPDATE tidelta.dead_letter SET retry_at = now() + interval '1 hour'
    WHERE source_id IS NOT NULL AND {{template "dead/chosen"}} AND (NOT $2 OR retry_at <= now())
    RETURNING kind, source_id
), reported AS (
    INSERT INTO tidelta.outbox (subject, keys, action, cause)
    SELECT kind, array_agg(source_id), 'build', 'retry' FROM chosen GROUP BY kind, source_id >> 10
)
SELECT count(*) FROM chosen
