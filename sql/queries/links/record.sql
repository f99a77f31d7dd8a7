-- In key order, so that two batches cannot deadlock.
INSERT INTO tidelta.link (parent, child, kind)
SELECT parent, child, kind::"char" FROM unnest($1::bigint[], $2::bigint[], $3::text[]) AS link (parent, child, kind)
ORDER BY 1, 3, 2
ON CONFLICT DO NOTHING
