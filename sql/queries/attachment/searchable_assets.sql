(SELECT * FROM {{template "attachment/assets"}} asset
WHERE EXISTS (SELECT FROM {{template "attachment/searchable"}} link WHERE link.atchtgt_id = asset.atchtgt_id))
