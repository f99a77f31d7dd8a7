SELECT DISTINCT link.entry_id FROM {{template "attachment/searchable"}} link JOIN atchast USING (atchtgt_id)
WHERE atchast_id = $1 ORDER BY link.entry_id
