SELECT coalesce(settings, '{}'), totals FROM tidelta.run WHERE id = $1
