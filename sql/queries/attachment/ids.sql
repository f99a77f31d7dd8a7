-- Left out: those that only a download can check, if the last was less than $3 ago.
SELECT asset_id FROM {{template "attachment/searchable_assets"}} asset
WHERE asset_id > $1 AND NOT EXISTS (
    SELECT FROM tidelta.attachment outcome
    WHERE outcome.asset_id = asset.asset_id AND version = '' AND failure NOT IN ('missing', 'unreachable', 'refused')
      AND (outcome.directory, outcome.path, outcome.updated) = (asset.directory, asset.path, asset.updated)
      AND looked_at > now() - $3::interval)
ORDER BY asset_id LIMIT $2
