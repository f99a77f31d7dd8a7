-- The server ends a session that stops pinging, so a frozen leader loses its lock.
SELECT pg_try_advisory_lock(1953064037, 3), set_config('idle_session_timeout', '10s', false)
