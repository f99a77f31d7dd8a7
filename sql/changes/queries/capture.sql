-- part: owner
-- Finds tidelta's own role, without needing any right on the schema.
(SELECT relowner FROM pg_class WHERE relnamespace = to_regnamespace('tidelta') AND relname = 'outbox')

-- part: signature
-- Builds the SQL comment that identifies a trigger function's version and columns. Raise the number 2 whenever
-- capture/installer changes the functions, so that installed triggers count as outdated.
'-- ' || subject || ' ' || hashtextextended(concat_ws(' ', 2, id, changed, shaped_columns, digest_columns), 0)

-- part: join_owner
    -- A DBA who is not a superuser needs tidelta's role to work in its schema, and gets the role for this transaction only.
    IF NOT pg_has_role(reader, 'USAGE') THEN
        BEGIN
            EXECUTE format('GRANT %s TO CURRENT_USER', reader::regrole);
            joined := true;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE insufficient_privilege USING MESSAGE = format(
                'capture is managed by a member of the role %1$s: GRANT %1$s TO %2$I', reader::regrole, current_user);
        END;
    END IF;

-- part: leave_owner
    IF joined THEN
        EXECUTE format('REVOKE %s FROM CURRENT_USER', reader::regrole);
    END IF;

-- part: installer
-- Puts capture's triggers on the table that the JSON `wanted` describes.
    reader oid := {{template "capture/owner"}};
    joined boolean;
    target record;
    routine text;
    branches text;
    part record;
    covered oid[];
BEGIN
    IF NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = to_regnamespace('tidelta') AND relname = 'sweep') THEN
        RAISE 'the tidelta schema is missing or out of date: start `tidelta run` first';
    END IF;
    SELECT * INTO target FROM {{template "tracked/described"}} described;
    IF target.relation IS NULL AND NOT target.optional THEN
        RAISE undefined_table USING MESSAGE = format('there is no table %s', target.relations[1]);
    ELSIF NOT target.readable AND NOT target.optional THEN
        RAISE insufficient_privilege USING MESSAGE = format('first GRANT SELECT ON %s TO %s', target.qualified, reader::regrole);
    ELSIF NOT target.readable OR NOT target.takes_triggers THEN
        RETURN; -- an unreadable table counts as empty, and only the sweep covers a view
    END IF;
{{template "capture/join_owner"}}
    -- Each branch sums the hashes of the new rows, subtracts those of the old rows, and reports the keys whose sum is not
    -- 0. Joining old and new rows would be slow, since a plan cached for one row would be reused for a million.
    SELECT string_agg(format(E'%s THEN\n%s', condition, statements), E'\n' ORDER BY place) INTO branches
    FROM (SELECT place, condition, string_agg(format(E'%s\n'
              'INSERT INTO tidelta.outbox (subject, keys, cause, tracked, digests, changed, details)\n'
              'SELECT %L, array_agg(key), ''capture'', %s, array_agg(digest), %s\n'
              'FROM (SELECT key, sum(sign * digest)::bigint AS digest, sum(sign * detail)::bigint AS detail\n'
              '      FROM (%s) signed WHERE key IS NOT NULL GROUP BY key) net\n'
              || CASE WHEN details IS NULL THEN 'WHERE digest <> 0 GROUP BY {{template "tracked/page"}};'
                      ELSE 'WHERE digest <> 0 OR detail <> 0 GROUP BY {{template "tracked/page"}}, digest = 0;' END,
              {{template "capture/signature"}}, subject, id,
              CASE WHEN details IS NULL THEN format('%L, NULL::bigint[]', changed)
                   ELSE format('CASE WHEN digest = 0 THEN %L ELSE %L END, array_agg(detail)',
                               changed || '{{template "tracked/details_suffix"}}', changed) END,
              (SELECT string_agg(format('SELECT %s AS sign, %s FROM (SELECT %s FROM %s) shaped',
                                        sign, digest_columns, shaped_columns, source_rows), ' UNION ALL ')
               FROM (VALUES (1, came), (-1, went)) AS side (sign, source_rows) WHERE source_rows IS NOT NULL)), E'\n') AS statements
          FROM {{template "tracked/described"}} described, LATERAL (VALUES
              (1, $$IF TG_LEVEL = 'ROW'$$, $$(SELECT NEW.*) source WHERE TG_OP <> 'DELETE'$$,
                                           $$(SELECT OLD.*) source WHERE TG_OP <> 'INSERT'$$),
              (2, $$ELSIF TG_OP = 'UPDATE'$$, 'added source', 'removed source'),
              (3, $$ELSIF TG_OP = 'INSERT'$$, 'added source', NULL),
              (4, $$ELSIF TG_OP = 'DELETE'$$, NULL, 'removed source'),
              -- This branch is for TRUNCATE. Above READ COMMITTED the trigger may not see every removed row, so the ELSE
              -- branch reports that everything has changed.
              (5, $$ELSIF current_setting('transaction_isolation') = 'read committed'$$, NULL,
                  format('%s source WHERE TG_RELID IN (source.tableoid, %1$L::regclass)', qualified))
          ) AS branch (place, condition, came, went)
          GROUP BY place, condition) each_branch;

    routine := format('tidelta.%I()', 'capture_' || regexp_replace(target.name, '.*\.', ''));
    EXECUTE format('CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER '
                   'SET search_path = pg_catalog, pg_temp SET lock_timeout = ''500ms'' AS %L', routine, format($$
BEGIN
%s
ELSE
INSERT INTO tidelta.outbox (subject, keys, cause) VALUES ('everything', '{0}', 'capture');
END IF;
RETURN NULL;
EXCEPTION WHEN OTHERS THEN
-- The shop's write matters more than the report of it, which the sweep makes up for.
RAISE WARNING 'tidelta could not capture a change to %%: %%', TG_TABLE_NAME, SQLERRM;
RETURN NULL;
END$$, branches));
    -- The function runs with its owner's rights, which must be tidelta's and not a DBA's.
    EXECUTE format('ALTER FUNCTION %s OWNER TO %s', routine, reader::regrole);
    -- A role that adds a partition needs EXECUTE on the function. The grant is safe, since PUBLIC has no USAGE on the schema.
    EXECUTE format(CASE target.kind WHEN 'p' THEN 'GRANT EXECUTE ON FUNCTION %s TO PUBLIC'
                                    ELSE 'REVOKE ALL ON FUNCTION %s FROM PUBLIC' END, routine);

    -- A statement fires only the triggers of the table that it names, so each partition gets its own triggers.
    FOR part IN SELECT member::regclass FROM (SELECT target.relation) root, LATERAL {{template "tracked/family"}} family LOOP
        covered := covered || part.member::oid;
        EXECUTE format($$
            CREATE OR REPLACE TRIGGER tidelta_insert AFTER INSERT ON %1$s REFERENCING NEW TABLE AS added EXECUTE FUNCTION %2$s;
            CREATE OR REPLACE TRIGGER tidelta_update AFTER UPDATE ON %1$s
                REFERENCING OLD TABLE AS removed NEW TABLE AS added EXECUTE FUNCTION %2$s;
            CREATE OR REPLACE TRIGGER tidelta_delete AFTER DELETE ON %1$s REFERENCING OLD TABLE AS removed EXECUTE FUNCTION %2$s;
            CREATE OR REPLACE TRIGGER tidelta_truncate BEFORE TRUNCATE ON %1$s EXECUTE FUNCTION %2$s$$, part.member, routine);
    END LOOP;
    -- A partition that is added later inherits only row triggers. Row triggers are slower, so they skip the existing partitions.
    IF target.kind = 'p' THEN
        EXECUTE format($$
            CREATE OR REPLACE TRIGGER tidelta_later_write AFTER INSERT OR UPDATE ON %1$s
                FOR EACH ROW WHEN (NEW.tableoid <> ALL (%3$L::oid[])) EXECUTE FUNCTION %2$s;
            CREATE OR REPLACE TRIGGER tidelta_later_delete AFTER DELETE ON %1$s
                FOR EACH ROW WHEN (OLD.tableoid <> ALL (%3$L::oid[])) EXECUTE FUNCTION %2$s$$, target.qualified, routine, covered);
    END IF;
{{template "capture/leave_owner" -}}
END

-- name: functions
SELECT quote_ident(proname) FROM pg_proc
WHERE pronamespace = to_regnamespace('tidelta') AND proname LIKE 'capture\_%' ORDER BY 1

-- script: install
-- Each table has its own transaction, since holding one table's lock while waiting for another could deadlock the shop.
BEGIN;
SET LOCAL lock_timeout = '250ms';
DO $installer$
DECLARE
    wanted jsonb := {{index . 0}};
{{template "capture/installer" -}}
$installer$;
COMMIT

-- script: install_all
-- Installs tidelta's capture triggers. It is safe to repeat.
CREATE OR REPLACE PROCEDURE pg_temp.install_capture(wanted jsonb) LANGUAGE plpgsql SET lock_timeout = '250ms' AS $installer$
DECLARE
{{template "capture/installer" -}}
$installer$;

-- Each table has its own transaction, since holding one table's lock while waiting for another could deadlock the shop.
{{- range .}}
BEGIN; CALL pg_temp.install_capture({{.}}); COMMIT;
{{- end}}

-- script: remove
BEGIN;
SET LOCAL lock_timeout = '250ms';
DO $$
DECLARE
    reader oid := coalesce({{template "capture/owner"}}, quote_ident(current_user)::regrole);
    joined boolean;
BEGIN
{{template "capture/join_owner"}}    DROP FUNCTION IF EXISTS tidelta.{{.}} CASCADE;
{{template "capture/leave_owner" -}}
END
$$;
COMMIT

-- name: state
-- Says, for each table of the JSON $1 that can have triggers, whether all four are enabled and whether they are current.
SELECT bool_and(triggers = 4) AS captured, bool_and(current) AS current
FROM (SELECT $1::text::jsonb AS wanted, coalesce({{template "capture/owner"}}, quote_ident(current_user)::regrole) AS reader) given,
     LATERAL {{template "tracked/described"}} described,
     LATERAL (SELECT count(*) AS triggers, coalesce(bool_and(strpos(prosrc, {{template "capture/signature"}}) > 0), true) AS current
              FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
              WHERE tgrelid = relation AND tgenabled IN ('O', 'A')
                AND tgname IN ('tidelta_insert', 'tidelta_update', 'tidelta_delete', 'tidelta_truncate')) installed
WHERE readable AND takes_triggers
GROUP BY name
