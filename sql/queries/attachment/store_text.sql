INSERT INTO tidelta.attachment_text (key, body) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET used_at = now()
