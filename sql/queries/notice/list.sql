SELECT topic, key, message, since FROM tidelta.notice ORDER BY topic, key
