SELECT asked, answered, answered_at FROM tidelta.barrier WHERE role = $1
