INSERT INTO tidelta.installation (env) VALUES ($1) ON CONFLICT DO NOTHING
