-- Whether $1 is a table, and whether its column $2 can hold an id.
SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass($1) AND relkind IN ('r', 'p')),
       EXISTS (SELECT FROM pg_attribute
               WHERE attrelid = to_regclass($1) AND attname = $2 AND atttypid = ANY ('{int2,int4,int8}'::regtype[]))
