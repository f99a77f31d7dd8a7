SELECT coalesce(sum(cardinality(keys)), 0) FROM tidelta.held
