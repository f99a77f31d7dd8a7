SELECT asked, asked > answered, paused_at IS NOT NULL,
       (SELECT min(id) FROM tidelta.outbox) IS NOT NULL,
       (SELECT min(awaited) FROM tidelta.held) IS NOT NULL,
       coalesce((SELECT min(rings_at) FROM tidelta.alarm) <= now(), false),
       ARRAY(SELECT role FROM tidelta.barrier WHERE role <> 'poller' AND asked > answered
             UNION ALL SELECT 'runner' FROM tidelta.run WHERE ended_at IS NULL AND phase = 'queued')
FROM tidelta.barrier, tidelta.installation
WHERE role = 'poller'
