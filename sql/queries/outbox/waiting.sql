SELECT coalesce(sum(cardinality(keys)), 0), min(reported_at) FROM tidelta.outbox
