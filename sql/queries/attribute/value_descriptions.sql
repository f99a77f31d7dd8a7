SELECT attrval_id, language_id, sequence, coalesce(stringvalue, ''), integervalue, floatvalue,
       coalesce(btrim(qtyunit_id), ''), coalesce(image1, ''), coalesce(image2, '')
FROM attrvaldesc WHERE attrval_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
