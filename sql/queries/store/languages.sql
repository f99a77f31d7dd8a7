SELECT spoken.storeent_id, language_id, btrim(language.localename)
FROM (SELECT storeent_id, language_id FROM storelang UNION SELECT store_id, language_id FROM store) spoken
JOIN language USING (language_id)
ORDER BY language_id
