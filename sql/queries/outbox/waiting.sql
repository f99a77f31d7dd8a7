SELECT coalesce(sum(cardinality(keys)), 0), min(greatest(reported_at, (SELECT at FROM tidelta.drained))) FROM tidelta.outbox
