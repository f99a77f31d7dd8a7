SELECT {{template "run/columns"}} FROM tidelta.run WHERE id::text = $1
