UPDATE tidelta.target SET loaded = true WHERE run_id = $1 AND state = 'incoming'
