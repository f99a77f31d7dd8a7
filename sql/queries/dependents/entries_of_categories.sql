WITH {{template "dependents/changed"}}, placed (id, place) AS (
    SELECT child, min(place) FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind = 'p' OFFSET 0) link
    GROUP BY child
), reached AS (
    SELECT * FROM placed
    UNION ALL SELECT child, place FROM placed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = placed.id AND kind = 'i' OFFSET 0) link
)
{{template "dependents/once_each"}}
