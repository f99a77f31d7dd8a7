SELECT name, id, recreated_at FROM tidelta.topic
