SELECT asked, asked > answered, paused_at IS NOT NULL,
       (SELECT min(id) FROM tidelta.outbox) IS NOT NULL,
       (SELECT min(awaited) FROM tidelta.held) IS NOT NULL,
       coalesce((SELECT min(rings_at) FROM tidelta.alarm) <= now(), false)
FROM tidelta.barrier, tidelta.installation
WHERE role = 'poller'
