-- name: is_mirror
-- This reads only the catalog, so it needs no right on the schema.
SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('tidelta') AND relname = 'mirror_definition')

-- name: occupied
-- Says whether any of the tables $1 exists, in lower or upper case.
SELECT EXISTS (SELECT FROM unnest($1::text[]) name WHERE coalesce(to_regclass(name), to_regclass(quote_ident(upper(name)))) IS NOT NULL)

-- script: defined
SELECT digest FROM tidelta.mirror_definition

-- script: create
-- The tables have no foreign keys, since a snapshot brings them in any order. mirror_definition marks the
-- database as a mirror, so it is made here, in one transaction with them, and not by a migration.
{{- /* Definition.Create hashes this script with its SQL comments, so any edit makes every mirror run the script again. */}}
SELECT pg_advisory_xact_lock(1953064037, 2);
DO $$ BEGIN
    IF to_regnamespace('tidelta') IS NULL THEN
        CREATE SCHEMA tidelta;
    END IF;
END $$;
CREATE TABLE IF NOT EXISTS tidelta.mirror_definition (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), digest text NOT NULL);
{{- range .}}{{$table := .Name}}
CREATE TABLE IF NOT EXISTS {{.Name}} (
    {{- range .Key}}"{{.Name}}" {{.Type}}, {{end}}PRIMARY KEY ({{range $i, $key := .Key}}{{if $i}}, {{end}}"{{.Name}}"{{end}}));
{{- range .Columns}}
ALTER TABLE {{$table}} ADD IF NOT EXISTS "{{.Name}}" {{.Type}};
{{- end}}
{{- range $name, $columns := .Indexes}}
CREATE INDEX IF NOT EXISTS {{$name}} ON {{$table}} ({{$columns}});
{{- end}}
{{- end}}

-- script: define
INSERT INTO tidelta.mirror_definition (digest) VALUES ('{{.}}') ON CONFLICT (only_row) DO UPDATE SET digest = excluded.digest

-- name: describe
-- Describes the tables $1. `key` has the primary key as indexes into `columns`, and is NULL if the table or its key is missing.
SELECT wanted AS name, concat(relnamespace::regnamespace, '.', quote_ident(relname)) AS relation, described.*
FROM (SELECT DISTINCT unnest($1::text[]) AS wanted) given
LEFT JOIN pg_class ON pg_class.oid = to_regclass(wanted) AND relkind = 'r'
LEFT JOIN pg_index ON indrelid = pg_class.oid AND indisprimary,
LATERAL (SELECT array_agg(attname::text ORDER BY place) AS columns, array_agg(typname::text ORDER BY place) AS types,
                array_agg(place ORDER BY array_position(indkey::smallint[], attnum)) FILTER (WHERE attnum = ANY (indkey)) AS key
         FROM (SELECT attnum, attname, typname, row_number() OVER (ORDER BY attnum) - 1 AS place
               FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
               WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped) each_column) described
