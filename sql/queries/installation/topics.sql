SELECT name, id, since, recreated FROM tidelta.topic
