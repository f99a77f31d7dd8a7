SELECT attr_id FROM attr
WHERE storeent_id = ANY($1::bigint[]) AND attr_id IN (SELECT attr_id FROM catentryattr)
ORDER BY attr_id
