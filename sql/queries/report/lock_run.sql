-- Two batches that each noted their failure and then ended the run would wait for each other.
SELECT FROM tidelta.run WHERE id::text = $1 FOR UPDATE
