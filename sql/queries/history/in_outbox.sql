SELECT EXISTS (SELECT FROM tidelta.outbox WHERE subject = $1 AND $2 = ANY (keys))
