SELECT relation.bigintobject_id, target.atchtgt_id, asset.atchast_id, asset.storeent_id, relation.sequence,
       target.identifier, coalesce(usage.identifier, ''), coalesce(usage.image, ''),
       coalesce(asset.mimetype, ''), coalesce(store.directory, ''), coalesce(asset.atchastpath, ''),
       CASE WHEN array_position(language.ids, NULL) IS NULL THEN language.ids END, -- a row with no language serves all
       coalesce(text.key, ''), coalesce(text.size, 0)
-- OFFSET makes the entries lead the join.
FROM (SELECT * FROM atchrel WHERE bigintobject_id = ANY($1::bigint[]) OFFSET 0) relation
JOIN atchobjtyp object ON object.atchobjtyp_id = relation.atchobjtyp_id
JOIN atchrlus usage ON usage.atchrlus_id = relation.atchrlus_id
JOIN atchtgt target ON target.atchtgt_id = relation.atchtgt_id
JOIN atchast asset ON asset.atchtgt_id = target.atchtgt_id
LEFT JOIN store ON store.store_id = asset.storeent_id
-- Text that was read from another location is not this asset's.
LEFT JOIN LATERAL (
    SELECT key, octet_length(body) AS size FROM tidelta.attachment outcome JOIN tidelta.attachment_text ON key = text_key
    WHERE asset_id = asset.atchast_id
      AND (outcome.directory, outcome.path) = (coalesce(store.directory, ''), coalesce(asset.atchastpath, '')) OFFSET 0) text ON true,
LATERAL (SELECT array_agg(language_id) AS ids FROM atchastlg WHERE atchast_id = asset.atchast_id) language
WHERE object.identifier = 'CATENTRY' AND target.markfordelete = 0
ORDER BY relation.sequence, asset.atchast_id, relation.atchrel_id
