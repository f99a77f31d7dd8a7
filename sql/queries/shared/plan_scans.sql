-- A query over whole tables stays linear only without nested loops, which the planner picks when
-- it has no statistics, as just after a load. Counting twenty million entries takes minutes.
SELECT set_config('enable_nestloop', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true),
       set_config('work_mem', '64MB', true), set_config('statement_timeout', '30min', true)
