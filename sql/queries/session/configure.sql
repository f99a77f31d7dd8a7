-- With the session in the shop's zone, a cast to timestamptz reads a Commerce timestamp rightly.
-- The time-outs free what a frozen instance holds.
SELECT set_config('TimeZone', coalesce(nullif($1, ''), 'UTC'), false),
       set_config('search_path', coalesce(quote_ident(nullif($2, '')), current_setting('search_path')), false),
       set_config('client_encoding', 'UTF8', false),
       set_config('default_transaction_isolation', 'read committed', false),
       set_config('statement_timeout', '120s', false),
       set_config('lock_timeout', '10s', false),
       set_config('idle_in_transaction_session_timeout', '30s', false),
       set_config('jit', 'off', false)
