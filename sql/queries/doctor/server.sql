SELECT current_setting('server_version'), current_setting('server_version_num')::integer / 10000,
       current_setting('transaction_read_only')::boolean, quote_ident(current_user),
       -- The schemas that seem to hold Commerce.
       ARRAY(SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = 'catentry' AND relkind IN ('r', 'p', 'v') ORDER BY 1)
