SELECT code, location, count(*) FROM tidelta.run_note WHERE run_id = $1 GROUP BY code, location
