package mirror

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

var signalTable, addTable = regexp.MustCompile(`(?m)^CREATE TABLE .*`), regexp.MustCompile(`ADDTABLE\('WCS', '(\w+)'\)`)

// standInForDb2 copies the shop to H2, and does there what the printed SQL asks of Db2.
func standInForDb2(t *testing.T, s *e2e.Shop, printed string) {
	rows, err := connect.CopyOut(t.Context(), s.Conn, "h2")
	testbed.Must(t, err)
	capture, err := os.ReadFile("testdata/capture.sql")
	testbed.Must(t, err)
	script := "CREATE SCHEMA WCS;" + rows + signalTable.FindString(printed) + string(capture)
	for _, added := range addTable.FindAllStringSubmatch(printed, -1) {
		script += fmt.Sprintf(`
			CREATE TABLE ASNCDC.CDC_WCS_%[1]s AS SELECT CAST(NULL AS VARBINARY(16)) IBMSNAP_COMMITSEQ,
				CAST(NULL AS VARBINARY(16)) IBMSNAP_INTENTSEQ, CAST('' AS CHAR(1)) IBMSNAP_OPERATION, t.* FROM WCS.%[1]s t WHERE FALSE;
			INSERT INTO ASNCDC.IBMSNAP_REGISTER VALUES ('WCS', '%[1]s', 'ASNCDC', 'CDC_WCS_%[1]s', X'%032[2]x', NULL, X'%032[3]x');`, added[1], 1, 16)
	}
	testbed.Must(t, connect.Services(script, "standin", s.Env))
}

// updateInDb2 changes a row in the shop and in the stand-in. As Capture does, it records a delete and an insert, and no large text.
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
	onlyWhenLong(t)
	startServers(t, "standin", "connect")
	s, _ := mirrored(t, testbed.Sample())
	s.Start()
	flags := []string{"--source", "db2", "--source-database", s.Env}
	standInForDb2(t, s, s.Must(append([]string{"mirror", "sql"}, flags...)...))
	startConnector(t, s, flags, testbed.Setting(t, "TEST_STANDIN_PORT"), "sa", "sa")
	s.Wait()
	s.ExpectModel()

	// With no `wait`, nothing follows this transaction, and so no END comes.
	updateInDb2(t, s, "catentry", "mfpartnumber = 'no end'", "catentry_id = 420")
	e2e.Eventually(t, "the last transaction is searchable", func() bool { return s.Field(products, stove, "identifier.mpn.raw") == `"no end"` })

	updateInDb2(t, s, "catentdesc", "longdescription = 'Boils a litre in a blizzard'", "catentry_id = 420 AND language_id = -1")
	s.Wait()
	if document := string(s.Find(products, stove).Source); !strings.Contains(document, "in a blizzard") {
		t.Errorf("the long description has not arrived: %s", document)
	}
	s.ExpectModel()
}
