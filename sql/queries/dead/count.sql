SELECT count(*) FROM tidelta.dead_letter
