-- Ids as numeric, other numbers as real, and all text padded to its full length.
DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT conrelid::regclass AS t, conname FROM pg_constraint WHERE contype = 'f' AND connamespace = 'public'::regnamespace LOOP
        EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', c.t, c.conname);
    END LOOP;
    FOR c IN SELECT table_name AS t, string_agg(format('ALTER %I TYPE ', column_name) || CASE data_type
                 WHEN 'bigint' THEN 'numeric(38)'
                 WHEN 'character varying' THEN format('varchar(%2$s) USING rpad(%1$I, %2$s)', column_name, character_maximum_length)
                 ELSE 'real' END, ', ') AS changes
             FROM information_schema.columns
             WHERE table_schema = 'public' AND data_type IN ('bigint', 'character varying', 'double precision', 'smallint') GROUP BY 1 LOOP
        EXECUTE format('ALTER TABLE %I %s', c.t, c.changes);
    END LOOP;
END $$;
