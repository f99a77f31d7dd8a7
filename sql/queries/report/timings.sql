SELECT stage, batches, execution, fetching FROM tidelta.run_stage WHERE run_id = $1 ORDER BY stage
