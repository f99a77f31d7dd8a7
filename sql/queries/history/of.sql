-- The table is small, and an index on ids would cost a feed far more than this scan costs a reader.
SELECT {{template "history/columns"}} FROM tidelta.history
WHERE kind = $1 AND $2 BETWEEN lowest AND highest AND $2 = ANY (ids)
ORDER BY ended_at DESC LIMIT $3
