WITH used AS MATERIALIZED (SELECT asset_id FROM {{template "attachment/searchable_assets"}} asset),
kept AS (
    UPDATE tidelta.attachment SET used_at = now()
    WHERE used_at < now() - $1::interval / 2 AND asset_id IN (SELECT asset_id FROM used)
)
DELETE FROM tidelta.attachment outcome
WHERE used_at < now() - $1::interval AND NOT EXISTS (SELECT FROM used WHERE used.asset_id = outcome.asset_id)
