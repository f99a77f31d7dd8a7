SELECT asset.directory, asset.path, asset.mime, asset.updated, clock_timestamp(),
       coalesce(outcome.directory, ''), coalesce(outcome.path, ''), coalesce(outcome.mime, ''), coalesce(outcome.updated, ''),
       coalesce(settings, ''), coalesce(version, ''), text_key, coalesce(name, ''), coalesce(failure, ''), coalesce(cause, ''),
       coalesce(attempts, 0), coalesce(revision, 0), announced_under
FROM {{template "attachment/assets"}} asset LEFT JOIN tidelta.attachment outcome USING (asset_id)
WHERE asset_id = $1
