-- name: announced
UPDATE tidelta.attachment SET announced_under = least(announced_under, $3) WHERE asset_id = $1 AND revision = $2

-- name: due
-- Schedules the next retry too, in case this retry is lost.
WITH due AS (
    UPDATE tidelta.attachment SET retry_at = now() + interval '1 hour'
    WHERE asset_id IN (SELECT asset_id FROM tidelta.attachment WHERE retry_at <= now() ORDER BY retry_at LIMIT $1)
    RETURNING asset_id
)
SELECT asset_id FROM {{template "asset/searchable_assets"}} asset WHERE asset_id = ANY (ARRAY(SELECT asset_id FROM due))

-- name: entries
SELECT DISTINCT link.entry_id FROM {{template "asset/searchable"}} link JOIN atchast USING (atchtgt_id)
WHERE atchast_id = $1 ORDER BY link.entry_id

-- name: failures
SELECT asset_id AS asset, name AS path, failure AS kind, cause, text_key IS NOT NULL AS kept_text, retry_at, count(*) OVER () AS count
FROM tidelta.attachment JOIN {{template "asset/searchable_assets"}} asset USING (asset_id, directory, path)
WHERE failure <> '' ORDER BY asset_id LIMIT $1

-- name: ids
-- Skips an asset that only a download can check, if its last download was less than $3 ago.
SELECT asset_id FROM {{template "asset/searchable_assets"}} asset
WHERE asset_id > $1 AND NOT EXISTS (
    SELECT FROM tidelta.attachment outcome
    WHERE outcome.asset_id = asset.asset_id AND version = '' AND failure NOT IN ('missing', 'unreachable', 'refused')
      AND (outcome.directory, outcome.path, outcome.updated) = (asset.directory, asset.path, asset.updated)
      AND looked_at > now() - $3::interval)
ORDER BY asset_id LIMIT $2

-- name: note
INSERT INTO tidelta.run_note (run_id, code, location, subject, detail)
SELECT id, $2, $3, left($4, 500), $5 FROM tidelta.run WHERE id::text = ANY ($1::text[])
ON CONFLICT DO NOTHING

-- name: other_settings
SELECT asset_id FROM tidelta.attachment WHERE settings <> $1 ORDER BY asset_id

-- name: read
SELECT asset.directory AS now_directory, asset.path AS now_path, asset.mime AS now_mime, asset.updated AS now_updated,
       clock_timestamp() AS read_at, coalesce(outcome.directory, '') AS directory, coalesce(outcome.path, '') AS path,
       coalesce(outcome.mime, '') AS mime, coalesce(outcome.updated, '') AS updated, coalesce(settings, '') AS settings,
       coalesce(version, '') AS version, text_key, coalesce(name, '') AS name, coalesce(failure, '') AS failure,
       coalesce(cause, '') AS cause, coalesce(attempts, 0) AS attempts, coalesce(revision, 0) AS revision, announced_under
FROM {{template "asset/assets"}} asset LEFT JOIN tidelta.attachment outcome USING (asset_id)
WHERE asset_id = $1

-- name: record
-- If two instances read an asset at once, the read that began later wins.
INSERT INTO tidelta.attachment AS was
    (asset_id, looked_at, directory, path, mime, updated, settings, version, text_key, name, failure, cause, attempts, retry_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, now() + nullif($14::interval, '0'))
ON CONFLICT (asset_id) DO UPDATE SET
    (looked_at, directory, path, mime, updated, settings, version, text_key, name, failure, cause, attempts, retry_at, used_at) =
    ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, excluded.retry_at, now()),
    revision = was.revision + 1,
    announced_under = CASE WHEN (was.directory, was.path, was.text_key) IS NOT DISTINCT FROM ($3, $4, $9) THEN was.announced_under END
WHERE was.looked_at <= $2

-- name: store_text
INSERT INTO tidelta.attachment_text (key, body) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET used_at = now()

-- name: sweep_outcomes
WITH used AS MATERIALIZED (SELECT asset_id FROM {{template "asset/searchable_assets"}} asset),
kept AS (
    UPDATE tidelta.attachment SET used_at = now()
    WHERE used_at < now() - $1::interval / 2 AND asset_id IN (SELECT asset_id FROM used)
)
DELETE FROM tidelta.attachment outcome
WHERE used_at < now() - $1::interval AND NOT EXISTS (SELECT FROM used WHERE used.asset_id = outcome.asset_id)

-- name: sweep_texts
WITH kept AS (
    UPDATE tidelta.attachment_text SET used_at = now()
    WHERE used_at < now() - $1::interval / 2 AND key IN (SELECT text_key FROM tidelta.attachment)
)
DELETE FROM tidelta.attachment_text
WHERE used_at < now() - $1::interval AND NOT EXISTS (SELECT FROM tidelta.attachment WHERE text_key = key)

-- name: texts
SELECT key, body FROM tidelta.attachment_text WHERE key = ANY ($1::text[])

-- name: touch_text
UPDATE tidelta.attachment_text SET used_at = now() WHERE key = $1
