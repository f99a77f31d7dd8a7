WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "attachment/of_changed"}}) asset
)
{{template "dependents/once_each"}}
