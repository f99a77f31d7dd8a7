SELECT btrim(qtyunit_id), language_id, coalesce(description, '') FROM qtyunitdsc
WHERE btrim(qtyunit_id) <> '' AND language_id = ANY($1::bigint[])
