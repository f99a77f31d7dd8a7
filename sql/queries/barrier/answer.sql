UPDATE tidelta.barrier SET answered = $2, answered_at = clock_timestamp() WHERE role = $1 AND answered < $2
