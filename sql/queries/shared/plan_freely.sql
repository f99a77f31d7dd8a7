-- Undoes plan_lookups and plan_scans for the rest of the snapshot.
SELECT set_config(name, NULL, true)
FROM unnest(ARRAY['enable_seqscan', 'enable_hashjoin', 'enable_mergejoin', 'enable_nestloop', 'plan_cache_mode', 'work_mem']) name
