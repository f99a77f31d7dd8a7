-- The statements that give the role the rights $2 on the tables $1, where it lacks them.
SELECT format('GRANT %s ON %s TO %I;', privilege, string_agg(format('%s.%I', relnamespace::regnamespace, relname), ', ' ORDER BY relname), current_user)
FROM pg_class, unnest($2::text[]) privilege
WHERE oid IN (SELECT to_regclass(name) FROM unnest($1::text[]) name) AND NOT has_table_privilege(oid, privilege)
GROUP BY privilege ORDER BY privilege
