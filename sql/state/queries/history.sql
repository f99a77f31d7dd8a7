-- part: columns
kind, lane, ids, failed, action, cause, origin_kind, origin_id, origin_count, dependent,
basis, began_at, ended_at, stages, trace_id, instance, unwritten, deferred

-- name: add
INSERT INTO tidelta.history (kind, lane, ids, failed, action, cause, origin_kind, origin_id, origin_count, dependent,
                             basis, began_at, ended_at, stages, trace_id, instance, lowest, highest, unwritten, deferred)
VALUES ($1, $2, $3, coalesce($4::bigint[], '{}'), $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
        coalesce($19::bigint[], '{}'), coalesce($20::bigint[], '{}'))

-- name: add_flow
INSERT INTO tidelta.flow (step, kind, lane, ids, documents) VALUES ($1, $2, $3, $4, $5)

-- name: drained
-- Records the time $1 if it is later than the recorded time, and returns the later of the two.
WITH raised AS (
    UPDATE tidelta.drained SET at = $1 WHERE $1::timestamptz > coalesce(at, '-infinity') RETURNING at
)
SELECT coalesce((SELECT at FROM raised), at) FROM tidelta.drained

-- name: latencies
-- Returns a point for each lane and each interval of $2 in the last $1. The sweep's latencies are only upper bounds, so
-- they count as the lane 'sweep'.
SELECT date_bin($2, ended_at, 'epoch') AS at, lane, count(*) AS events,
       percentile_disc(0.5) WITHIN GROUP (ORDER BY ms) AS p50, percentile_disc(0.95) WITHIN GROUP (ORDER BY ms) AS p95, max(ms) AS max
FROM (SELECT ended_at, CASE WHEN cause = 'sweep' THEN cause ELSE lane END AS lane, extract(epoch FROM ended_at - began_at)::float8 * 1000 AS ms
      FROM tidelta.history
      WHERE ended_at > now() - $1::interval AND cardinality(failed) < cardinality(ids) AND (cause <> 'sweep' OR basis = 'last-scan')) recent
GROUP BY at, lane ORDER BY at, lane

-- name: of
-- The table is small, and an index on ids would cost a feed far more than this scan costs a reader.
SELECT {{template "history/columns"}} FROM tidelta.history
WHERE kind = $1 AND $2 BETWEEN lowest AND highest AND $2 = ANY (ids)
ORDER BY ended_at DESC LIMIT $3

-- name: rates
SELECT step, kind, lane, sum(ids)::float8 / extract(epoch FROM $1::interval)::float8 AS ids,
       sum(documents)::float8 / extract(epoch FROM $1::interval)::float8 AS documents
FROM tidelta.flow WHERE at > now() - $1::interval
GROUP BY step, kind, lane ORDER BY step DESC, kind, lane

-- name: recent
-- Each lane is read backwards along the primary key.
SELECT {{template "history/columns"}}
FROM unnest(ARRAY['live', 'bulk']) AS lanes (name),
     LATERAL (SELECT * FROM tidelta.history WHERE lane = name AND NOT dependent ORDER BY id DESC LIMIT $1) newest
ORDER BY ended_at DESC LIMIT $1

-- name: things
-- Finds the entries and categories with the identifier $1 or the id $2. A deleted id is found through its history.
SELECT 'product' AS kind, catentry_id AS id, rtrim(partnumber) AS name FROM catentry
WHERE partnumber = ANY (ARRAY(SELECT $1::text || repeat(' ', padding.width) FROM generate_series(0, 64) padding (width))) OR catentry_id = $2
UNION ALL
SELECT 'category', catgroup_id, coalesce(identifier, '') FROM {{template "shared/categories"}} category
WHERE identifier = $1 OR catgroup_id = $2
UNION ALL
SELECT DISTINCT kind, $2::bigint, coalesce((SELECT former.name FROM tidelta.former_name former WHERE (former.kind, former.source_id) = (history.kind, $2)), '')
FROM tidelta.history
WHERE $2 BETWEEN lowest AND highest AND $2 = ANY (ids)
  AND (kind = 'product' AND NOT EXISTS (SELECT FROM catentry WHERE catentry_id = $2)
       OR kind = 'category' AND NOT EXISTS (SELECT FROM {{template "shared/categories"}} category WHERE catgroup_id = $2))
ORDER BY 1 DESC, 2

-- name: things_called
-- Finds up to $2 entries and categories whose identifier or name is $1, ignoring case, including deleted rows. Products
-- come before their items.
WITH found AS (
    SELECT known.kind, known.id, '' AS former FROM {{template "title/spellings"}} known WHERE lower(known.spelling) = lower($1::text)
    UNION
    SELECT gone.kind, gone.source_id, gone.name FROM tidelta.former_name gone WHERE lower(gone.name) = lower($1::text)
), identified AS (
    SELECT found.kind, found.id, coalesce(nullif({{template "title/identifier"}}, ''), found.former) AS name,
           found.kind = 'product' AND EXISTS (SELECT FROM catentrel link WHERE link.catentry_id_child = found.id
                                              AND btrim(link.catreltype_id) IN ('PRODUCT_ITEM', 'PRODUCT_VARIANT')) AS is_item
    FROM found
)
SELECT kind, id, max(name) AS name FROM identified GROUP BY kind, id, is_item ORDER BY is_item, kind DESC, id LIMIT $2

-- name: things_identified
-- Finds up to $2 entries whose part number is $1 in upper or lower case, or deleted rows whose former name is $1 in any case.
SELECT 'product' AS kind, catentry_id AS id, rtrim(partnumber) AS name FROM catentry
WHERE partnumber = ANY (ARRAY(SELECT cased.spelling || repeat(' ', padding.width)
                              FROM unnest(ARRAY[upper($1::text), lower($1::text)]) cased (spelling), generate_series(0, 64) padding (width)))
UNION
SELECT gone.kind, gone.source_id, gone.name FROM tidelta.former_name gone WHERE lower(gone.name) = lower($1::text)
ORDER BY 1 DESC, 2 LIMIT $2

-- name: keep_name
INSERT INTO tidelta.former_name (kind, source_id, name) VALUES ($1, $2, $3)
ON CONFLICT (kind, source_id) DO UPDATE SET name = excluded.name, kept_at = excluded.kept_at

-- name: former_names
SELECT source_id AS id, name FROM tidelta.former_name WHERE kind = $1 AND source_id = ANY ($2::bigint[])

-- name: trim
-- Keeps the newest $1 rows of each lane, so that a feed cannot push out live changes, and deletes rows older than $2.
-- Locked rows are skipped, because another instance is deleting them.
WITH last_dropped AS MATERIALIZED (
    SELECT name AS lane, (SELECT id FROM tidelta.history WHERE lane = name ORDER BY id DESC OFFSET $1 LIMIT 1) AS id
    FROM unnest(ARRAY['live', 'bulk']) AS name
), former AS (
    DELETE FROM tidelta.former_name
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM tidelta.former_name WHERE kept_at < now() - $2::interval FOR UPDATE SKIP LOCKED))
), flow AS (
    DELETE FROM tidelta.flow
    WHERE ctid = ANY (ARRAY(SELECT ctid FROM tidelta.flow WHERE at < now() - $3::interval FOR UPDATE SKIP LOCKED))
)
DELETE FROM tidelta.history WHERE ctid = ANY (ARRAY(
    SELECT history.ctid FROM tidelta.history JOIN last_dropped USING (lane)
    WHERE history.id <= last_dropped.id OR ended_at < now() - $2::interval
    FOR UPDATE OF history SKIP LOCKED))
