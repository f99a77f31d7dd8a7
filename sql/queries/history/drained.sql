-- Records the time $1, if it is given and later, and returns the one on record.
WITH raised AS (
    UPDATE tidelta.drained SET at = $1 WHERE $1::timestamptz > coalesce(at, '-infinity') RETURNING at
)
SELECT coalesce((SELECT at FROM raised), at) FROM tidelta.drained
