UPDATE tidelta.attachment_text SET used_at = now() WHERE key = $1
