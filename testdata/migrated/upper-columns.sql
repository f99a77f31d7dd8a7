DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT table_name AS t, column_name AS n FROM information_schema.columns
             WHERE table_schema = 'public' AND table_name NOT ILIKE 'ti\_delta%' LOOP
        EXECUTE format('ALTER TABLE %I RENAME %I TO %I', c.t, c.n, upper(c.n));
    END LOOP;
END $$;
