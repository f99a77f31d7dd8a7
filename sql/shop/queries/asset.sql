-- part: assets
(SELECT atchast_id AS asset_id, atchtgt_id,
        coalesce((SELECT directory FROM store WHERE store_id = atchast.storeent_id), '') AS directory,
        coalesce(atchastpath, '') AS path, coalesce(mimetype, '') AS mime,
        coalesce(extract(epoch FROM timeupdated)::text, '') AS updated
FROM atchast)

-- part: of_changed
SELECT asset.*, place FROM changed,
LATERAL (SELECT atchtgt_id FROM {{template "asset/searchable"}} link WHERE entry_id = changed.id OFFSET 0) link
JOIN {{template "asset/assets"}} asset USING (atchtgt_id)

-- part: searchable
-- The links from entries to attachment targets whose text is searchable. The usages come from the settings recorded for the
-- product indexes, so that every instance and command agrees on them.
(SELECT relation.bigintobject_id AS entry_id, relation.atchtgt_id
FROM atchrel relation
WHERE relation.atchrlus_id = ANY (ARRAY(
        SELECT atchrlus.atchrlus_id FROM atchrlus, tidelta.target
        WHERE target.kind = 'product' AND target.state IN ('incoming', 'serving')
          AND nullif(target.recipe, '')::jsonb -> 'attachment_usages' ? atchrlus.identifier))
  AND (SELECT identifier FROM atchobjtyp WHERE atchobjtyp_id = relation.atchobjtyp_id) = 'CATENTRY'
  AND (SELECT markfordelete FROM atchtgt WHERE atchtgt_id = relation.atchtgt_id) = 0
  AND (SELECT markfordelete FROM catentry WHERE catentry_id = relation.bigintobject_id) = 0)

-- part: searchable_assets
(SELECT * FROM {{template "asset/assets"}} asset
WHERE EXISTS (SELECT FROM {{template "asset/searchable"}} link WHERE link.atchtgt_id = asset.atchtgt_id))
