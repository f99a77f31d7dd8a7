{{define "signal table" -}}
-- The connector marks its place in the log with rows that it adds here and deletes again.
CREATE TABLE {{if eq .Source "postgres" "mysql"}}IF NOT EXISTS {{end}}{{.Signal}} (id VARCHAR(64) NOT NULL PRIMARY KEY, type VARCHAR(32) NOT NULL, data VARCHAR(2048));
{{- end}}

{{define "optional"}}{{if .Optional}} -- if the shop has it{{end}}{{end}}

{{define "db2" -}}
-- First set up ASN Capture, its control tables and the ASNCDC procedures, as Debezium's manual says under
-- "Setting up Db2". That needs a licence for IBM InfoSphere Data Replication. DEBEZIUM is the connector's user.

{{template "signal table" .}}
GRANT INSERT, DELETE ON {{.Signal}} TO USER DEBEZIUM;

-- ADDTABLE sets DATA CAPTURE CHANGES and makes a change table.
{{- range .Captured}}
CALL ASNCDC.ADDTABLE('{{.Schema}}', '{{.Name}}');{{template "optional" .}}
GRANT SELECT ON {{.Full}} TO USER DEBEZIUM;
GRANT SELECT ON ASNCDC.CDC_{{.Schema}}_{{.Name}} TO USER DEBEZIUM;
{{- end}}
GRANT SELECT ON ASNCDC.IBMSNAP_REGISTER TO USER DEBEZIUM;
GRANT SELECT ON ASNCDC.IBMSNAP_UOW TO USER DEBEZIUM;

-- Capture shows its changes only when it commits, by default every 30 seconds. This holds from its next start.
UPDATE ASNCDC.IBMSNAP_CAPPARMS SET COMMIT_INTERVAL = 1, SLEEP_INTERVAL = 1;
VALUES ASNCDC.ASNCDCSERVICES('reinit', 'asncdc');
{{end}}

{{define "oracle" -}}
{{$user := "DEBEZIUM"}}{{if .PDB}}{{$user = "C##DEBEZIUM"}}{{end -}}
-- The database must be in ARCHIVELOG mode. {{$user}} is the connector's user: make it, with the rights
-- that LogMiner needs, as Debezium's manual says under "Creating users for the connector".

ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;
{{- if .PDB}}
ALTER SESSION SET CONTAINER = {{.PDB}};
{{- end}}

{{template "signal table" .}}
GRANT INSERT, DELETE ON {{.Signal}} TO {{$user}};

-- The connector's position moves only with a change that it captures, so it makes one here every few seconds.
CREATE TABLE {{.Heartbeat}} (ID NUMBER(1) PRIMARY KEY, AT TIMESTAMP);
INSERT INTO {{.Heartbeat}} VALUES (1, SYSTIMESTAMP);
GRANT UPDATE ON {{.Heartbeat}} TO {{$user}};

-- Without ALL COLUMNS, an update sends blanks for the columns that it left alone.
{{- range .Captured}}
ALTER TABLE {{.Full}} ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS;{{template "optional" .}}
GRANT SELECT, FLASHBACK ON {{.Full}} TO {{$user}};
{{- end}}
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
        {{- range $i, $table := .Captured}}{{if $i}},{{end}}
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
