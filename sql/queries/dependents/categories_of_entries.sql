WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT parent, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = changed.id AND kind = 'p' OFFSET 0) link
)
{{template "dependents/once_each"}}
