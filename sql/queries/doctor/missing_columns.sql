-- Those of the columns $2 of the tables $1 that an existing table lacks.
SELECT upper(needed.of || '.' || needed.name) FROM unnest($1::text[], $2::text[]) AS needed (of, name)
WHERE to_regclass(needed.of) IS NOT NULL
  AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass(needed.of) AND attname = needed.name)
