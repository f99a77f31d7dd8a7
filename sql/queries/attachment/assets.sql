(SELECT atchast_id AS asset_id, atchtgt_id,
        coalesce((SELECT directory FROM store WHERE store_id = atchast.storeent_id), '') AS directory,
        coalesce(atchastpath, '') AS path, coalesce(mimetype, '') AS mime,
        coalesce(extract(epoch FROM timeupdated)::text, '') AS updated
FROM atchast)
