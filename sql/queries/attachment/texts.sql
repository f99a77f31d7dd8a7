SELECT key, body FROM tidelta.attachment_text WHERE key = ANY ($1::text[])
