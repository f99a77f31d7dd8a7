WITH kept AS (
    UPDATE tidelta.attachment_text SET used_at = now()
    WHERE used_at < now() - $1::interval / 2 AND key IN (SELECT text_key FROM tidelta.attachment)
)
DELETE FROM tidelta.attachment_text
WHERE used_at < now() - $1::interval AND NOT EXISTS (SELECT FROM tidelta.attachment WHERE text_key = key)
