SELECT name, (SELECT count(*) FROM pg_trigger
              WHERE tgrelid = to_regclass(name) AND tgname LIKE 'tidelta\_%' AND tgenabled IN ('O', 'A')) = 4 AS captured
FROM string_to_table('{{sourceTables}}', ', ') AS name
