-- Every source table behind a view, which also hides which columns are NOT NULL.
CREATE SCHEMA base;
DO $$ DECLARE t text; BEGIN
    FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT LIKE 'ti\_delta%' LOOP
        EXECUTE format('ALTER TABLE %1$I SET SCHEMA base; CREATE VIEW public.%1$I AS TABLE base.%1$I', t);
    END LOOP;
END $$;
