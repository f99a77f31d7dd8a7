INSERT INTO tidelta.alarm SELECT * FROM unnest($1::timestamptz[], $2::bigint[]) ORDER BY 1, 2 ON CONFLICT DO NOTHING
