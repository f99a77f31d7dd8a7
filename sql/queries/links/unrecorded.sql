-- Those of `used`, and of the links above the categories `above`, that tidelta.link lacks.
-- OFFSET 0, here and elsewhere, keeps a lookup on its index whatever the statistics say.
, ancestry (parent, child) AS (
    SELECT id, NULL::bigint FROM above
    UNION
    SELECT link.parent, link.child FROM ancestry, LATERAL (
        SELECT * FROM {{template "links/current"}} link WHERE child = ancestry.parent AND kind = 'h' OFFSET 0) link
)
SELECT parent, child, kind::text
FROM (SELECT * FROM used UNION SELECT parent, child, 'h' FROM ancestry WHERE child IS NOT NULL) needed
WHERE NOT EXISTS (SELECT FROM tidelta.link
                  WHERE (link.parent, link.kind, link.child) = (needed.parent, needed.kind, needed.child) OFFSET 0)
