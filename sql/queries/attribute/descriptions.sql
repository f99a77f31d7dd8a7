SELECT attr_id, language_id, name, coalesce(description, ''), coalesce(groupname, ''), coalesce(btrim(qtyunit_id), '')
FROM attrdesc WHERE attr_id = ANY($1::bigint[]) AND language_id + 0 = ANY($2::bigint[])
