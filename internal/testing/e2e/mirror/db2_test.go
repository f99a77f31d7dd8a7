package mirror

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/producer"
)

// These patterns extract the parts of the SQL for Db2 that the tests can run or imitate in another database.
var (
	signalTable    = regexp.MustCompile(`CREATE TABLE [^']*`)
	addTable       = regexp.MustCompile(`TIDELTA_CAPTURE\('WCS', '(\w+)'\)`)
	aroundAddTable = regexp.MustCompile(`(UPDATE .*;)\s*CALL ASNCDC.ADDTABLE.*\s*(UPDATE .*;)`)
	closingCheck   = regexp.MustCompile(`(?m)^SELECT needed[^@]*`)
)

// This test has no Db2. PostgreSQL tables stand in for Db2's control tables, and an INSERT imitates the way Db2's ADDTABLE
// procedure assigns a number to each table.
func TestDb2sScriptRegistersMoreThanTenTablesAndNamesThoseThatAreNotCaptured(t *testing.T) {
	t.Parallel()
	s, db2 := mirrored(t)
	printed := s.Must("mirror", "sql", "--source", "db2")
	correction, tables := aroundAddTable.FindStringSubmatch(printed), addTable.FindAllStringSubmatch(printed, -1)
	if correction == nil || len(tables) <= 10 {
		t.Fatalf("the script has no correction of ADDTABLE, or too few tables:\n%.2000s", printed)
	}
	db2.Exec(`CREATE SCHEMA asncdc; CREATE SCHEMA syscat; CREATE TABLE syscat.tables (tabschema text, tabname text);
		CREATE TABLE asncdc.ibmsnap_register (source_owner text, source_table text, state text);
		CREATE TABLE asncdc.ibmsnap_pruncntl (source_owner text, source_table text, map_id varchar(10) UNIQUE)`)
	for _, table := range tables {
		db2.Exec(correction[1] + fmt.Sprintf(`INSERT INTO syscat.tables VALUES ('WCS', '%[1]s');
			INSERT INTO asncdc.ibmsnap_register VALUES ('WCS', '%[1]s', 'A');
			INSERT INTO asncdc.ibmsnap_pruncntl SELECT 'WCS', '%[1]s', coalesce(max(map_id)::int, 0) + 1 FROM asncdc.ibmsnap_pruncntl;`,
			table[1]) + correction[2])
	}
	if padded := db2.Int("SELECT count(*) FROM asncdc.ibmsnap_pruncntl WHERE map_id LIKE '0%'"); padded > 0 {
		t.Errorf("%d ids are left with leading zeros", padded)
	}

	// Remove the optional table TERMCOND, which must not be an error. Also break the change-capture registration of three other
	// tables, each in a different way.
	db2.Exec(`DELETE FROM syscat.tables WHERE tabname = 'TERMCOND';
		DELETE FROM asncdc.ibmsnap_register WHERE source_table IN ('TERMCOND', 'CATENTRY');
		DELETE FROM asncdc.ibmsnap_pruncntl WHERE source_table = 'OFFER';
		UPDATE asncdc.ibmsnap_register SET state = 'I' WHERE source_table = 'CATGROUP'`)
	var listed string
	testbed.Must(t, db2.Conn.QueryRow(t.Context(),
		"SELECT string_agg(not_captured, ' ' ORDER BY not_captured) FROM ("+closingCheck.FindString(printed)+") found").Scan(&listed))
	if listed != "CATENTRY CATGROUP OFFER" {
		t.Errorf("the closing check lists %s", listed)
	}
}

// standInForDb2 copies the shop to H2, and creates there the change tables that the printed SQL would create in Db2.
func standInForDb2(t *testing.T, s *e2e.Shop, printed string) {
	rows, err := connect.CopyOut(t.Context(), s.Conn, "h2")
	testbed.Must(t, err)
	capture, err := os.ReadFile("testdata/capture.sql")
	testbed.Must(t, err)
	script := "CREATE SCHEMA WCS;" + rows + signalTable.FindString(printed) + ";" + string(capture)
	for _, added := range addTable.FindAllStringSubmatch(printed, -1) {
		script += fmt.Sprintf(`
			CREATE TABLE ASNCDC.CDC_WCS_%[1]s AS SELECT CAST(NULL AS VARBINARY(16)) IBMSNAP_COMMITSEQ,
				CAST(NULL AS VARBINARY(16)) IBMSNAP_INTENTSEQ, CAST('' AS CHAR(1)) IBMSNAP_OPERATION, t.* FROM WCS.%[1]s t WHERE FALSE;
			INSERT INTO ASNCDC.IBMSNAP_REGISTER VALUES ('WCS', '%[1]s', 'ASNCDC', 'CDC_WCS_%[1]s', X'%032[2]x', NULL, X'%032[3]x');`, added[1], 1, 16)
	}
	testbed.Must(t, connect.Services(script, "standin", s.Env))
}

// updateInDb2 changes a row in the shop and in the stand-in. Like Db2's Capture program, it records the update as a delete
// and an insert, without large texts.
func updateInDb2(t *testing.T, s *e2e.Shop, table, set, where string) {
	s.Exec("UPDATE " + table + " SET " + set + " WHERE " + where)
	record := "INSERT INTO ASNCDC.CDC_WCS_%[1]s SELECT @COMMITTED, NEXT_LSN(), '%[2]s', t.* FROM WCS.%[1]s t WHERE %[3]s;"
	script := "SET AUTOCOMMIT OFF; SET @COMMITTED = NEXT_LSN();" + fmt.Sprintf(record, table, "D", where) +
		"UPDATE WCS." + table + " SET " + set + " WHERE " + where + ";" + fmt.Sprintf(record, table, "I", where)
	if table == "catentdesc" {
		script += "UPDATE ASNCDC.CDC_WCS_CATENTDESC SET LONGDESCRIPTION = NULL;"
	}
	testbed.Must(t, connect.Services(script+"UPDATE ASNCDC.IBMSNAP_REGISTER SET SYNCHPOINT = @COMMITTED; COMMIT;", "standin", s.Env))
}

func TestDb2sConnectorGetsASnapshotALastTransactionAndALongTextIntoSearch(t *testing.T) {
	testbed.Long(t)
	startServers(t, "standin", "connect")
	s, _ := mirrored(t, testbed.Sample())
	s.Exec(frenchStove)
	s.Start()
	flags := []string{"--source", "db2", "--source-database", s.Env}
	standInForDb2(t, s, s.Must(append([]string{"mirror", "sql"}, flags...)...))
	connector := startConnector(t, s, flags, testbed.Setting(t, "TEST_STANDIN_PORT"), "sa", "sa")
	s.Wait()
	s.ExpectModel()

	// Do not run `tidelta wait` here, because it commits a transaction in the source. The test needs this change to arrive
	// without its END record, and the connector sends that record as soon as a later transaction commits.
	updateInDb2(t, s, "catentry", "mfpartnumber = 'no end'", "catentry_id = 420")
	e2e.Eventually(t, "the last transaction is searchable", func() bool { return s.Field(products, stove, "identifier.mpn.raw") == `"no end"` })

	updateInDb2(t, s, "catentdesc", "longdescription = 'Boils a litre in a blizzard'", "catentry_id = 420 AND language_id = -1")
	s.Wait()
	if document := string(s.Find(products, stove).Source); !strings.Contains(document, "in a blizzard") {
		t.Errorf("the long description has not arrived: %s", document)
	}
	s.ExpectModel()

	t.Run("rows that swap their keys are both kept", func(t *testing.T) {
		s := s.In(t)
		swapLanguagesInDb2(t, s)
		s.Wait()
		s.ExpectModel()
	})

	t.Run("wait names a connector that is paused", func(t *testing.T) {
		s := s.In(t)
		testbed.Must(t, connect.Pause(t.Context(), connector))
		s.WaitIsBlockedBy("the connector " + connector.Name)
		testbed.Must(t, connect.Resume(connector))
		s.Wait()
	})

	t.Run("status says how to go on when the mark of a signal is lost", func(t *testing.T) {
		s := s.In(t)
		testbed.Must(t, connect.Services("INSERT INTO MARKS_ARE_LOST VALUES (1)", "standin", s.Env))
		s.Fails(1, "the connector "+connector.Name, "wait", "--timeout", "10s")
		testbed.Must(t, connect.Services("DELETE FROM MARKS_ARE_LOST", "standin", s.Env))
		restartAsStatusSays(t, s, connector)
	})

	// While Db2's log keeps advancing, the connector polls without a pause and rolls back after each poll. The connector
	// acknowledges a signal from tidelta by writing a row, and such a rollback can undo that write.
	t.Run("wait ends, or status says how to go on, though the log's position always moves", func(t *testing.T) {
		s := s.In(t)
		testbed.Must(t, connect.Services("CALL KEEP_THE_LOG_MOVING()", "standin", s.Env))
		const waits = 30
		lost := 0
		for range waits {
			if s.Run("wait", "--timeout", "20s").Code != 0 {
				lost++
				restartAsStatusSays(t, s, connector)
			}
		}
		// This query divides by zero, and so fails, unless KEEP_THE_LOG_MOVING has kept advancing the log position.
		testbed.Must(t, connect.Services("SELECT 1 / COUNT(*) FROM INFORMATION_SCHEMA.SEQUENCES WHERE BASE_VALUE > 1000", "standin", s.Env))
		t.Logf("%d of %d waits needed a restart", lost, waits)
	})
}

// restartAsStatusSays restarts a stuck Debezium connector, as `tidelta status` advises, and checks that `tidelta wait` then
// returns. The connector is stuck because its write to Debezium's signal table was rolled back.
func restartAsStatusSays(t *testing.T, s *e2e.Shop, connector debezium.Connector) {
	// `tidelta status` advises a restart only after the connector has been silent for minutes. So publish a
	// connector heartbeat that looks an hour old.
	kafka := s.Kafka()
	defer kafka.Close()
	topic, _ := producer.MirrorTopics(s.Env)
	heartbeat := &kgo.Record{Topic: topic, Value: []byte(`{"ts_ms":1}`), Timestamp: time.Now().Add(-time.Hour)}
	testbed.Must(t, kafka.ProduceSync(t.Context(), heartbeat).FirstErr())
	e2e.Eventually(t, "status says to restart the task", func() bool {
		return strings.Contains(s.Run("status").Stdout, "POST /connectors/"+connector.Name+"/tasks/0/restart")
	})
	testbed.Must(t, connect.RestartTask(connector))
	s.Wait()
}

// swapLanguagesInDb2 swaps the keys of two rows in one statement. It records the change as Db2's Capture program would: a delete
// and an insert for the first row, and then for the second.
func swapLanguagesInDb2(t *testing.T, s *e2e.Shop) {
	const (
		stoves = " WHERE catentry_id = 420 AND language_id IN (-1, -2);"
		swap   = "catentdesc SET language_id = -3 - language_id" + stoves
		record = "INSERT INTO ASNCDC.CDC_WCS_CATENTDESC SELECT @COMMITTED, NEXT_LSN(), '%s', t.* FROM %s t WHERE catentry_id = 420 AND language_id = %d;"
	)
	s.Exec("ALTER TABLE catentdesc DROP CONSTRAINT catentdesc_pkey, ADD PRIMARY KEY (catentry_id, language_id) DEFERRABLE")
	s.Exec("UPDATE " + swap)
	script := "CREATE TABLE WAS AS SELECT * FROM WCS.catentdesc" + stoves + "SET AUTOCOMMIT OFF; SET @COMMITTED = NEXT_LSN(); UPDATE WCS." + swap
	for _, language := range []int{-1, -2} {
		script += fmt.Sprintf(record, "D", "WAS", language) + fmt.Sprintf(record, "I", "WCS.catentdesc", -3-language)
	}
	testbed.Must(t, connect.Services(script+"UPDATE ASNCDC.CDC_WCS_CATENTDESC SET LONGDESCRIPTION = NULL;"+
		"UPDATE ASNCDC.IBMSNAP_REGISTER SET SYNCHPOINT = @COMMITTED; COMMIT;", "standin", s.Env))
}
