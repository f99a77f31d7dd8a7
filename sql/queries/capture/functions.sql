SELECT quote_ident(proname) FROM pg_proc
WHERE pronamespace = to_regnamespace('tidelta') AND proname LIKE 'capture\_%' ORDER BY 1
