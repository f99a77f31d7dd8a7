INSERT INTO tidelta.run_note (run_id, code, location, subject, detail)
SELECT id, $2, $3, left($4, 500), $5 FROM tidelta.run WHERE id::text = ANY ($1::text[])
ON CONFLICT DO NOTHING
