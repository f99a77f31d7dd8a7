-- Each lane is read backwards along the primary key.
SELECT {{template "history/columns"}}
FROM unnest(ARRAY['live', 'bulk']) AS lanes (name),
     LATERAL (SELECT * FROM tidelta.history WHERE lane = name AND NOT dependent ORDER BY id DESC LIMIT $1) newest
ORDER BY ended_at DESC LIMIT $1
