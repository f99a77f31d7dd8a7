-- Run on a PostgreSQL shop, this makes pg_temp.copy_out, which gives the statements that make the same shop in
-- MySQL, or in H2 as Db2's stand-in. They make no foreign keys, since MySQL's binlog leaves out what those cascade.
CREATE OR REPLACE FUNCTION pg_temp.copy_out(dialect text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    t record;
BEGIN
    IF dialect = 'mysql' THEN
        RETURN NEXT 'SET sql_mode = ''ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES'';';
    END IF;
    FOR t IN
        SELECT relname, CASE dialect WHEN 'mysql' THEN '"' || relname ELSE 'WCS."' || upper(relname) END || '"' AS name,
               string_agg(format('"%s" %s%s', upper(attname),
                   CASE WHEN typname = 'timestamp' THEN CASE dialect WHEN 'mysql' THEN 'datetime(6)' ELSE 'timestamp(6)' END
                        WHEN typname = 'text' THEN CASE dialect WHEN 'mysql' THEN 'mediumtext' ELSE 'clob' END
                        WHEN typname = 'int4' AND dialect = 'mysql' THEN 'decimal(38,0)' -- which is sent as Oracle's INTEGER is
                        ELSE format_type(atttypid, atttypmod) END,
                   CASE WHEN attnotnull THEN ' NOT NULL' END), ', ' ORDER BY attnum) AS columns,
               string_agg(format('"%s"', upper(attname)), ', ' ORDER BY array_position(indkey::smallint[], attnum))
                   FILTER (WHERE attnum = ANY (indkey)) AS key,
               string_agg(format($value$coalesce('''' || replace(%I::text, '''', '''''') || '''', 'NULL')$value$, attname),
                          ', ' ORDER BY attnum) AS literals
        FROM pg_class
        JOIN pg_index ON indrelid = pg_class.oid AND indisprimary
        JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped
        JOIN pg_type ON pg_type.oid = atttypid
        WHERE relnamespace = 'public'::regnamespace AND relname NOT LIKE 'ti\_delta%'
        GROUP BY relname
    LOOP
        RETURN NEXT format('CREATE TABLE %s (%s, PRIMARY KEY (%s))%s;', t.name, t.columns, t.key,
                           CASE dialect WHEN 'mysql' THEN ' COLLATE utf8mb4_0900_bin' END);
        RETURN QUERY EXECUTE format($rows$
            SELECT 'INSERT INTO %s VALUES ' || string_agg('(' || literals || ')', ', ') || ';'
            FROM (SELECT concat_ws(', ', %s) AS literals, row_number() OVER () / 1000 AS page FROM %I) numbered GROUP BY page$rows$,
            t.name, t.literals, t.relname);
    END LOOP;
END
$$;
