kind, lane, ids, failed, action, cause, origin_kind, origin_id, origin_count, dependent,
basis, began_at, ended_at, stages, trace_id, instance
