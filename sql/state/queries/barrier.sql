-- name: answer
UPDATE tidelta.barrier SET answered = $2, answered_at = clock_timestamp() WHERE role = $1 AND answered < $2

-- name: ask
UPDATE tidelta.barrier SET asked = asked + 1 WHERE role = $1 RETURNING asked

-- name: read
SELECT asked, answered, answered_at FROM tidelta.barrier WHERE role = $1

-- name: due
SELECT asked, asked > answered AS forced, paused_at IS NOT NULL AS paused,
       (SELECT min(id) FROM tidelta.outbox) IS NOT NULL AS outbox,
       (SELECT min(awaited_hash) FROM tidelta.held) IS NOT NULL AS pending,
       coalesce((SELECT min(rings_at) FROM tidelta.alarm) <= now(), false) AS alarms,
       ARRAY(SELECT role FROM tidelta.barrier WHERE role <> 'poller' AND asked > answered
             UNION ALL SELECT 'runner' FROM tidelta.run WHERE ended_at IS NULL AND phase = 'queued') AS others
FROM tidelta.barrier, tidelta.installation
WHERE role = 'poller'
