{{/* Each script can be run again. A comment has lines of its own, since SQL*Plus ends no statement at a ; that a comment follows. */}}

{{define "why signals"}}-- The connector marks its place in the log with rows that it adds to this table and deletes again.{{end}}

{{define "signal columns"}}(id VARCHAR(64) NOT NULL PRIMARY KEY, type VARCHAR(32) NOT NULL, data VARCHAR(2048)){{end}}

{{define "signal table" -}}
{{template "why signals"}}
CREATE TABLE IF NOT EXISTS {{.Signal}} {{template "signal columns"}};
{{- end}}

{{define "db2" -}}
-- First set up ASN Capture, its control tables and the ASNCDC procedures, as the manual of Debezium says under
-- "Setting up Db2". That needs a licence for IBM InfoSphere Data Replication. DEBEZIUM is the user of the connector.
-- Run this with db2 -tvf. It can be run again, and passes over the tables that the shop lacks.
--#SET TERMINATOR @

{{template "why signals"}}
BEGIN
    DECLARE CONTINUE HANDLER FOR SQLSTATE '42710' BEGIN END;
    EXECUTE IMMEDIATE 'CREATE TABLE {{.Signal}} {{template "signal columns"}}';
END@
GRANT INSERT, DELETE ON {{.Signal}} TO USER DEBEZIUM@

-- ADDTABLE sets DATA CAPTURE CHANGES and makes a change table. It numbers a table after the greatest MAP_ID, which it
-- compares as text, so that 9 is greater than 10 and the 11th table fails. Leading zeros correct that during the call.
CREATE OR REPLACE PROCEDURE ASNCDC.TIDELTA_CAPTURE(IN in_schema VARCHAR(128), IN in_table VARCHAR(128))
LANGUAGE SQL
BEGIN
    DECLARE command VARCHAR(1024);
    IF NOT EXISTS (SELECT 1 FROM SYSCAT.TABLES WHERE TABSCHEMA = in_schema AND TABNAME = in_table) THEN
        RETURN;
    END IF;
    IF NOT EXISTS (SELECT 1 FROM ASNCDC.IBMSNAP_REGISTER WHERE SOURCE_OWNER = in_schema AND SOURCE_TABLE = in_table) THEN
        UPDATE ASNCDC.IBMSNAP_PRUNCNTL SET MAP_ID = LPAD(TRIM(MAP_ID), 10, '0');
        CALL ASNCDC.ADDTABLE(in_schema, in_table);
        UPDATE ASNCDC.IBMSNAP_PRUNCNTL SET MAP_ID = CAST(CAST(MAP_ID AS INTEGER) AS VARCHAR(10));
    END IF;
    SET command = 'GRANT SELECT ON "' || in_schema || '"."' || in_table || '" TO USER DEBEZIUM';
    EXECUTE IMMEDIATE command;
    SET command = 'GRANT SELECT ON ASNCDC."CDC_' || in_schema || '_' || in_table || '" TO USER DEBEZIUM';
    EXECUTE IMMEDIATE command;
END@
{{range .Followed}}
CALL ASNCDC.TIDELTA_CAPTURE('{{.Schema}}', '{{.Name}}')@
{{- end}}
DROP PROCEDURE ASNCDC.TIDELTA_CAPTURE@
GRANT SELECT ON ASNCDC.IBMSNAP_REGISTER TO USER DEBEZIUM@
GRANT SELECT ON ASNCDC.IBMSNAP_UOW TO USER DEBEZIUM@

-- ASN Capture shows its changes only when it commits, by default every 30 seconds. The new interval applies from its next start.
UPDATE ASNCDC.IBMSNAP_CAPPARMS SET COMMIT_INTERVAL = 1, SLEEP_INTERVAL = 1@
COMMIT@
VALUES ASNCDC.ASNCDCSERVICES('reinit', 'asncdc')@

-- This query must find nothing. Changes to a table that it lists never reach the mirror, although snapshots do.
-- Call ASNCDC.REMOVETABLE for each such table, and run this script again.
SELECT needed.TABSCHEMA, needed.TABNAME AS NOT_CAPTURED
FROM (VALUES
    {{- range $i, $table := .Followed}}{{if $i}},{{end}}
    ('{{.Schema}}', '{{.Name}}', {{if .Optional}}1{{else}}0{{end}})
    {{- end}}
) AS needed (TABSCHEMA, TABNAME, IS_OPTIONAL)
WHERE (IS_OPTIONAL = 0 OR EXISTS (SELECT 1 FROM SYSCAT.TABLES t WHERE t.TABSCHEMA = needed.TABSCHEMA AND t.TABNAME = needed.TABNAME))
AND NOT EXISTS (
    SELECT 1 FROM ASNCDC.IBMSNAP_REGISTER r
    JOIN ASNCDC.IBMSNAP_PRUNCNTL p ON p.SOURCE_OWNER = r.SOURCE_OWNER AND p.SOURCE_TABLE = r.SOURCE_TABLE
    WHERE r.SOURCE_OWNER = needed.TABSCHEMA AND r.SOURCE_TABLE = needed.TABNAME AND r.STATE = 'A')@
{{end}}

{{define "oracle" -}}
{{$user := "DEBEZIUM"}}{{if .PDB}}{{$user = "C##DEBEZIUM"}}{{end -}}
-- The database must be in ARCHIVELOG mode. {{$user}} is the user of the connector: make it, with the rights
-- that LogMiner needs, as the manual of Debezium says under "Creating users for the connector".
-- Run this with SQL*Plus. It can be run again, and passes over the optional tables that the shop lacks.
WHENEVER SQLERROR EXIT FAILURE

ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;
{{- if .PDB}}
ALTER SESSION SET CONTAINER = {{.PDB}};
{{- end}}

DECLARE
    no_such_table EXCEPTION;
    name_is_used EXCEPTION;
    already_logged EXCEPTION;
    PRAGMA EXCEPTION_INIT(no_such_table, -942);
    PRAGMA EXCEPTION_INIT(name_is_used, -955);
    PRAGMA EXCEPTION_INIT(already_logged, -32588);

    PROCEDURE unless_done(command VARCHAR2) IS
    BEGIN
        EXECUTE IMMEDIATE command;
    EXCEPTION WHEN name_is_used OR already_logged THEN NULL;
    END;

    -- Without ALL COLUMNS, an update sends blanks for the columns that it left alone.
    PROCEDURE log_table(full_name VARCHAR2) IS
    BEGIN
        unless_done('ALTER TABLE ' || full_name || ' ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS');
        EXECUTE IMMEDIATE 'GRANT SELECT, FLASHBACK ON ' || full_name || ' TO {{$user}}';
    END;

    PROCEDURE log_table_if_there(full_name VARCHAR2) IS
    BEGIN
        log_table(full_name);
    EXCEPTION WHEN no_such_table THEN NULL;
    END;
BEGIN
    {{template "why signals"}}
    unless_done('CREATE TABLE {{.Signal}} {{template "signal columns"}}');
    -- The position of the connector moves only with a change to a followed table, so it updates this table every few seconds.
    unless_done('CREATE TABLE {{.Heartbeat}} (ID NUMBER(1) PRIMARY KEY, AT TIMESTAMP)');
{{range .Followed}}
    log_table{{if .Optional}}_if_there{{end}}('{{.Full}}');
{{- end}}
END;
/

GRANT INSERT, DELETE ON {{.Signal}} TO {{$user}};
GRANT UPDATE ON {{.Heartbeat}} TO {{$user}};
INSERT INTO {{.Heartbeat}} SELECT 1, SYSTIMESTAMP FROM DUAL WHERE NOT EXISTS (SELECT 1 FROM {{.Heartbeat}});
COMMIT;
{{end}}

{{define "postgres" -}}
-- The server needs wal_level = logical. debezium is the connector's role: give it a password.

DO $$ BEGIN CREATE ROLE debezium LOGIN REPLICATION; EXCEPTION WHEN duplicate_object THEN NULL; END $$;

{{template "signal table" .}}
GRANT INSERT, DELETE ON {{.Signal}} TO debezium;

DO $$ BEGIN
    CREATE PUBLICATION {{.Publication}} WITH (publish_via_partition_root = true);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;
DO $$
DECLARE
    found record;
BEGIN
    FOR found IN
        SELECT oid::regclass AS name, relnamespace::regnamespace AS schema FROM pg_class
        WHERE oid IN (SELECT to_regclass(unnest(ARRAY[
        {{- range $i, $table := .Followed}}{{if $i}},{{end}}
            '{{.Full}}'
        {{- end}}])))
    LOOP
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO debezium', found.schema);
        EXECUTE format('GRANT SELECT ON %s TO debezium', found.name);
        BEGIN
            EXECUTE format('ALTER PUBLICATION {{.Publication}} ADD TABLE %s', found.name);
        EXCEPTION WHEN duplicate_object THEN NULL;
        END;
    END LOOP;
END
$$;
{{end}}

{{define "mysql" -}}
-- The server needs binlog_format = ROW and binlog_row_image = FULL. debezium is the connector's user: give it a password.

CREATE USER IF NOT EXISTS debezium;
GRANT RELOAD, SHOW DATABASES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO debezium;
GRANT SELECT, LOCK TABLES ON {{.Database}}.* TO debezium;

{{template "signal table" .}}
GRANT INSERT, DELETE ON {{.Signal}} TO debezium;
{{end}}
