-- An outcome announced under a later claim than $2 does not count, as a `wait` could end before it shows.
WITH {{template "dependents/changed"}}, reached (id, place) AS (
    SELECT asset_id, place FROM ({{template "attachment/of_changed"}}) asset
    WHERE NOT EXISTS (
        SELECT FROM tidelta.attachment outcome
        WHERE outcome.asset_id = asset.asset_id AND announced_under <= $2
          AND (outcome.directory, outcome.path, outcome.mime, outcome.updated) = (asset.directory, asset.path, asset.mime, asset.updated))
)
{{template "dependents/once_each"}}
