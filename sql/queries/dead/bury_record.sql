INSERT INTO tidelta.dead_letter (kind, name, reason, record) VALUES ('record', $1, $2, $3) ON CONFLICT DO NOTHING
