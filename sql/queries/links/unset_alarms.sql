SELECT DISTINCT edge.at, catentry_id
FROM offer, unnest(ARRAY[startdate::timestamptz, enddate::timestamptz]) AS edge (at)
WHERE catentry_id = ANY ($1::bigint[]) AND (startdate IS NOT NULL OR enddate IS NOT NULL) AND published <> 0
  -- Shops write "never" as the year 9999.
  AND edge.at > $2 AND edge.at < '3000-01-01'
  AND NOT EXISTS (SELECT FROM tidelta.alarm WHERE rings_at = edge.at AND entry_id = catentry_id OFFSET 0)
