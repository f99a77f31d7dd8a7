-- A batch finds its rows by these columns. An index serves if it starts with one of a line's.
SELECT format('CREATE INDEX CONCURRENTLY ON %s.%I (%s);', relnamespace::regnamespace, relname, array_to_string(lookup.columns, ', '))
FROM (VALUES ('catentry', '{catentry_id}'::text[]), ('catentry', '{partnumber}'), ('storecent', '{catentry_id}'),
             ('catentdesc', '{catentry_id}'), ('catentdescovr', '{catentry_id}'),
             ('catentrel', '{catentry_id_parent}'), ('catentrel', '{catentry_id_child}'),
             ('catgpenrel', '{catentry_id}'), ('catgpenrel', '{catgroup_id}'),
             ('massoccece', '{catentry_id_from}'), ('massoccece', '{catentry_id_to}'),
             ('catentryattr', '{catentry_id}'), ('catentryattr', '{attr_id}'), ('catentryattr', '{attrval_id}'),
             ('attrval', '{attrval_id}'), ('attrval', '{attr_id}'), ('attrvaldesc', '{attrval_id}'),
             ('offer', '{catentry_id}'), ('offerprice', '{offer_id}'), ('listprice', '{catentry_id}'), ('inventory', '{catentry_id}'),
             ('seourl', '{tokenname,tokenvalue}'), ('seourlkeyword', '{seourl_id}'),
             ('catgroup', '{catgroup_id}'), ('storecgrp', '{catgroup_id}'), ('catgrpdesc', '{catgroup_id}'),
             ('catgrprel', '{catgroup_id_parent}'), ('catgrprel', '{catgroup_id_child}'),
             ('atchrel', '{bigintobject_id}'), ('atchrel', '{atchtgt_id}'), ('atchast', '{atchtgt_id}'),
             ('atchastlg', '{atchast_id}')) lookup (name, columns)
JOIN pg_class ON pg_class.oid = to_regclass(lookup.name) AND relkind IN ('r', 'p')
WHERE NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                  WHERE indrelid = pg_class.oid AND indisvalid AND indpred IS NULL AND attname = ANY (lookup.columns))
ORDER BY 1
