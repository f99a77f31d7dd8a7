SELECT {{template "run/columns"}} FROM tidelta.run ORDER BY requested_at DESC LIMIT $1
