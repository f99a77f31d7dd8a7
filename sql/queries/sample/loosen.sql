-- Foreign keys and secondary indexes are far cheaper to add to full tables. This drops those of the
-- tables that this transaction has just created, and notes how to bring them back.
CREATE TEMP TABLE loosened ON COMMIT DROP AS
WITH created AS (SELECT unnest('{ {{- range $i, $table := .}}{{if $i}},{{end}}{{$table}}{{end -}} }'::regclass[]) AS name)
SELECT 1 AS turn, format('DROP INDEX %s', indexrelid::regclass) AS remove, pg_get_indexdef(indexrelid) AS restore
FROM pg_index JOIN created ON name = indrelid WHERE NOT indisunique
UNION ALL
SELECT 2, format('ALTER TABLE %s DROP CONSTRAINT %I', name, conname),
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', name, conname, pg_get_constraintdef(oid))
FROM pg_constraint JOIN created ON name = conrelid WHERE contype = 'f';

DO $$ DECLARE statement text; BEGIN
    FOR statement IN SELECT remove FROM loosened LOOP EXECUTE statement; END LOOP;
END $$
