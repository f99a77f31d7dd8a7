INSERT INTO tidelta.history (kind, lane, ids, failed, action, cause, origin_kind, origin_id, origin_count, dependent,
                             basis, began_at, ended_at, stages, trace_id, instance, lowest, highest)
VALUES ($1, $2, $3, coalesce($4::bigint[], '{}'), $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)
