INSERT INTO tidelta.flow (step, kind, lane, ids, documents) VALUES ($1, $2, $3, $4, $5)
