SELECT id, env, paused_at, stamp, (SELECT version FROM tidelta.schema_version) FROM tidelta.installation
