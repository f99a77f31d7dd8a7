-- Keeps $1 rows of each lane, so that a feed pushes out no live change, and none older than $2.
-- Locked rows are another instance's to delete.
WITH last_dropped AS MATERIALIZED (
    SELECT name AS lane, (SELECT id FROM tidelta.history WHERE lane = name ORDER BY id DESC OFFSET $1 LIMIT 1) AS id
    FROM unnest(ARRAY['live', 'bulk']) AS name
), flow AS (
    DELETE FROM tidelta.flow
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM tidelta.flow WHERE at < now() - $3::interval FOR UPDATE SKIP LOCKED))
)
DELETE FROM tidelta.history WHERE ctid = ANY (ARRAY(
    SELECT history.ctid FROM tidelta.history JOIN last_dropped USING (lane)
    WHERE history.id <= last_dropped.id OR ended_at < now() - $2::interval
    FOR UPDATE OF history SKIP LOCKED))
