-- A batch's rows are always best found by index, but a prepared plan may date from when a table
-- was empty, and for 500 ids the planner thinks a scan cheaper than it is. One plan serves every
-- batch, so planning is paid once.
SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
       set_config('enable_mergejoin', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)
