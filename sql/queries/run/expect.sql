-- Fails the transaction if the run has left the phase $2, and keeps it there otherwise.
SELECT 1 / count(*) FROM (SELECT FROM tidelta.run WHERE id = $1 AND phase = $2 FOR UPDATE) run
