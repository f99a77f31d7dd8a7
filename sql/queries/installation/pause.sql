UPDATE tidelta.installation SET paused_at = CASE WHEN $1 THEN coalesce(paused_at, clock_timestamp()) END
