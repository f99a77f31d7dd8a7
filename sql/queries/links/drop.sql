-- Reports both ends of each link as it goes, since nothing can widen along it afterwards.
WITH dropped AS (
    DELETE FROM tidelta.link USING unnest($1::bigint[], $2::bigint[], $3::text[]) AS gone (parent, child, kind)
    WHERE (link.parent, link.kind, link.child) = (gone.parent, gone.kind::"char", gone.child)
    RETURNING link.*
), ends (subject, action, key) AS (
    SELECT CASE kind WHEN 'h' THEN 'category' ELSE 'product' END, 'U', child FROM dropped
    UNION SELECT 'category', 'build', parent FROM dropped WHERE kind IN ('h', 'p')
    UNION SELECT 'product', 'U', parent FROM dropped WHERE kind NOT IN ('h', 'p')
)
INSERT INTO tidelta.outbox (subject, keys, action, cause)
SELECT subject, array_agg(key), action, 'repair' FROM ends GROUP BY subject, action, key >> 10
