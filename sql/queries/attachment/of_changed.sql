SELECT asset.*, place FROM changed,
LATERAL (SELECT atchtgt_id FROM {{template "attachment/searchable"}} link WHERE entry_id = changed.id OFFSET 0) link
JOIN {{template "attachment/assets"}} asset USING (atchtgt_id)
