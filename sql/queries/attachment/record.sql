-- Of two instances that read one asset at once, the one that began later has the last word.
INSERT INTO tidelta.attachment AS was
    (asset_id, looked_at, directory, path, mime, updated, settings, version, text_key, name, failure, cause, attempts, retry_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, now() + nullif($14::interval, '0'))
ON CONFLICT (asset_id) DO UPDATE SET
    (looked_at, directory, path, mime, updated, settings, version, text_key, name, failure, cause, attempts, retry_at, used_at) =
    ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, excluded.retry_at, now()),
    revision = was.revision + 1,
    announced_under = CASE WHEN (was.directory, was.path, was.text_key) IS NOT DISTINCT FROM ($3, $4, $9) THEN was.announced_under END
WHERE was.looked_at <= $2
