-- Whether the table $1 has working triggers that report the key $2.
SELECT count(*) = 4
FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
WHERE tgrelid = to_regclass($1) AND tgname LIKE 'tidelta\_%' AND tgenabled IN ('O', 'A') AND strpos(prosrc, $2) > 0
