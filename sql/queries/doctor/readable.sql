SELECT has_table_privilege(oid, 'SELECT') FROM pg_class WHERE oid = to_regclass($1)
