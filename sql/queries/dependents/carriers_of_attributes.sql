WITH {{template "dependents/changed"}}, carrier (id, place) AS (
    SELECT catentry_id, min(changed.place) FROM changed JOIN catentryattr ON attr_id = changed.id GROUP BY catentry_id
), reached AS (
    SELECT * FROM carrier
    UNION ALL SELECT parent, place FROM carrier, LATERAL (
        SELECT * FROM {{template "links/known"}} link WHERE child = carrier.id AND kind = 'i' OFFSET 0) link
)
{{template "dependents/once_each"}}
