DO $$ DECLARE statement text; BEGIN
    FOR statement IN SELECT restore FROM loosened ORDER BY turn LOOP EXECUTE statement; END LOOP;
END $$
