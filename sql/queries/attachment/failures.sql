SELECT asset_id, name, failure, cause, text_key IS NOT NULL, retry_at, count(*) OVER ()
FROM tidelta.attachment JOIN {{template "attachment/searchable_assets"}} asset USING (asset_id, directory, path)
WHERE failure <> '' ORDER BY asset_id LIMIT $1
