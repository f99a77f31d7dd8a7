-- name: compare
-- Reports each key of the small tables whose columns, of those that we use, are not as seen last time.
-- Capture reports the same changes sooner, so while it has been on all along nothing is reported.
BEGIN;
LOCK TABLE {{tableNames}} IN ACCESS SHARE MODE NOWAIT;
WITH present AS (
    SELECT subject, key, sum(hashtext(content))::bigint AS version
    FROM (SELECT NULL::text AS subject, NULL::bigint AS key, NULL::text AS content
          {{- range $table := tables}}{{if .Small}}{{range .Reports}}
          UNION ALL SELECT '{{.Subject}}', ({{.Key}})::bigint, watched::text FROM {{$table.Name}} watched
          {{- end}}{{end}}{{end}}) source
    WHERE key IS NOT NULL
    GROUP BY subject, key
), changed AS (
    SELECT subject, key, present.version
    FROM present FULL JOIN tidelta.fingerprint USING (subject, key)
    WHERE present.version IS DISTINCT FROM fingerprint.version
), forgotten AS (
    DELETE FROM tidelta.fingerprint USING changed
    WHERE (fingerprint.subject, fingerprint.key) = (changed.subject, changed.key) AND changed.version IS NULL
), remembered AS (
    INSERT INTO tidelta.fingerprint SELECT * FROM changed WHERE version IS NOT NULL
    ON CONFLICT (subject, key) DO UPDATE SET version = excluded.version
), capture AS (
    SELECT bool_and(captured) AS is_on FROM ({{template "capture/state"}}) state
), noted AS (
    UPDATE tidelta.installation SET watched = true, was_captured = is_on FROM capture
    WHERE NOT watched OR was_captured <> is_on
)
INSERT INTO tidelta.outbox (subject, keys, cause)
-- Deleting an attribute or a shared value takes with it the rows that say who carried it.
SELECT CASE WHEN version IS NULL AND subject IN ('attribute', 'allowed_value') THEN 'everything' ELSE subject END,
       array_agg(key), 'watch'
FROM changed, capture, tidelta.installation
WHERE watched AND NOT (is_on AND was_captured)
GROUP BY 1, key >> 10;
COMMIT
