-- This script creates in H2 the tables of Db2's catalog and of Db2's ASN Capture program that Debezium's connector reads.
-- The test adds a change table for each table in the schema WCS, and fills the change tables as that program would.
CREATE SCHEMA SYSCAT;
CREATE SCHEMA ASNCDC;
CREATE TABLE SYSCAT.TABLES AS
SELECT TABLE_SCHEMA AS TABSCHEMA, TABLE_NAME AS TABNAME, CAST(2 AS SMALLINT) AS TBSPACEID, CAST(ROWNUM() AS SMALLINT) AS TABLEID
FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'WCS';
CREATE TABLE ASNCDC.IBMSNAP_UOW (IBMSNAP_COMMITSEQ VARBINARY(16), IBMSNAP_LOGMARKER TIMESTAMP);
CREATE TABLE ASNCDC.IBMSNAP_REGISTER (SOURCE_OWNER VARCHAR(128), SOURCE_TABLE VARCHAR(128), CD_OWNER VARCHAR(128), CD_TABLE VARCHAR(128),
    CD_NEW_SYNCHPOINT VARBINARY(16), CD_OLD_SYNCHPOINT VARBINARY(16), SYNCHPOINT VARBINARY(16));
CREATE SEQUENCE PUBLIC.LSN START WITH 256;
CREATE ALIAS NEXT_LSN AS $$
byte[] next(java.sql.Connection c) throws java.sql.SQLException {
    var found = c.createStatement().executeQuery("SELECT NEXT VALUE FOR PUBLIC.LSN");
    found.next();
    return java.nio.ByteBuffer.allocate(16).putLong(8, found.getLong(1)).array();
} $$;

-- While this table has a row, the connector's writes to the signal table are left out of the simulated log, as if they had
-- been rolled back.
CREATE TABLE PUBLIC.MARKS_ARE_LOST (YES INT);

-- The connector itself writes to the signal table, so a trigger records that table's changes. The trigger takes its log
-- position under a lock, so that KEEP_THE_LOG_MOVING cannot move the log past an uncommitted change.
CREATE TRIGGER WCS.CAPTURE AFTER INSERT, DELETE ON WCS.TIDELTA_SIGNAL FOR EACH ROW AS $$
org.h2.api.Trigger create() {
    return (c, before, after) -> {
        if (c.createStatement().executeQuery("SELECT 1 FROM PUBLIC.MARKS_ARE_LOST").next()) return;
        c.createStatement().executeQuery("SELECT 1 FROM ASNCDC.IBMSNAP_REGISTER WHERE SOURCE_TABLE = 'TIDELTA_SIGNAL' FOR UPDATE");
        var lsn = c.createStatement().executeQuery("SELECT PUBLIC.NEXT_LSN()");
        lsn.next();
        var change = c.prepareStatement("INSERT INTO ASNCDC.CDC_WCS_TIDELTA_SIGNAL VALUES (?, ?, ?, ?, ?, ?)");
        change.setBytes(1, lsn.getBytes(1));
        change.setBytes(2, lsn.getBytes(1));
        change.setString(3, after == null ? "D" : "I");
        for (int i = 0; i < 3; i++) change.setObject(4 + i, (after == null ? before : after)[i]);
        change.execute();
        var register = c.prepareStatement("UPDATE ASNCDC.IBMSNAP_REGISTER SET SYNCHPOINT = ?");
        register.setBytes(1, lsn.getBytes(1));
        register.execute();
    };
} $$;

-- This procedure keeps the log's position moving although no followed table changes, as on a busy database.
CREATE ALIAS KEEP_THE_LOG_MOVING AS $$
void move(java.sql.Connection c) throws java.sql.SQLException {
    var own = java.sql.DriverManager.getConnection("jdbc:h2:mem:" + c.getCatalog().toLowerCase() + ";IFEXISTS=TRUE", "sa", "sa");
    Thread.ofPlatform().daemon().start(() -> {
        try {
            for (;; Thread.sleep(2)) {
                own.createStatement().execute("UPDATE ASNCDC.IBMSNAP_REGISTER SET SYNCHPOINT = PUBLIC.NEXT_LSN() WHERE SOURCE_TABLE = 'TIDELTA_SIGNAL'");
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
    });
} $$;
