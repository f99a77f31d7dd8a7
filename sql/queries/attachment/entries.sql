SELECT DISTINCT entry_id FROM {{template "attachment/searchable"}} link JOIN atchast USING (atchtgt_id)
WHERE atchast_id = $1 ORDER BY entry_id
