SELECT note.*
FROM unnest($2::text[]) AS wanted,
     LATERAL (SELECT code, location, subject, detail FROM tidelta.run_note
              WHERE run_id = $1 AND code = wanted ORDER BY location, subject LIMIT $3) note
ORDER BY code, location, subject
