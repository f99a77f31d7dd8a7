-- Fails the transaction unless the store has pushed that category.
WITH deleted AS (DELETE FROM tidelta.pushed_category WHERE store_id = $1 AND catgroup_id = $2 RETURNING 1)
SELECT 1 / count(*) FROM deleted
