-- The active keywords of the ids $1, whose kind is the token $2.
SELECT url.tokenvalue::bigint, keyword.language_id, keyword.storeent_id, keyword.urlkeyword
FROM unnest($1::bigint[]) wanted (id),
     -- OFFSET keeps the id in the index condition, where a join might search by the token alone.
     LATERAL (SELECT * FROM seourl WHERE tokenname = $2 AND tokenvalue = wanted.id::text OFFSET 0) url
JOIN seourlkeyword keyword USING (seourl_id)
WHERE keyword.status = 1
ORDER BY keyword.seourlkeyword_id
