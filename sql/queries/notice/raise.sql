WITH reworded AS (UPDATE tidelta.notice SET message = $3 WHERE topic = $1 AND key = $2 AND message <> $3)
INSERT INTO tidelta.notice (topic, key, message) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
