WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT child, place FROM changed, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE parent = changed.id AND kind = 'c' OFFSET 0) link
)
{{template "dependents/once_each"}}
