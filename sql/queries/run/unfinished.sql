SELECT {{template "run/columns"}} FROM tidelta.run WHERE ended_at IS NULL ORDER BY started_at, requested_at
