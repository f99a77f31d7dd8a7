SELECT asset_id FROM tidelta.attachment WHERE settings <> $1 ORDER BY asset_id
