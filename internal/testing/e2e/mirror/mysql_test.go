package mirror

import (
	"testing"

	"tidelta/internal/testing/connect"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestLumaInMySQLGivesTheDocumentsOfLumaInPostgreSQL(t *testing.T) {
	testbed.Long(t)
	s, _ := mirrored(t, testbed.Luma(t))
	startServers(t, "mysql", "connect")
	s.Start()
	flags := []string{"--source", "mysql", "--source-database", s.Env}
	rows, err := connect.CopyOut(t.Context(), s.Conn, "mysql")
	testbed.Must(t, err)
	mysql := func(script string) { testbed.Must(t, connect.Services(script, "mysql")) }
	t.Cleanup(func() { mysql("DROP DATABASE IF EXISTS " + s.Env) })
	mysql("CREATE DATABASE " + s.Env + "; USE " + s.Env + ";" + rows + s.Must(append([]string{"mirror", "sql"}, flags...)...))
	startConnector(t, s, flags, testbed.Setting(t, "TEST_MYSQL_PORT"), "debezium", "")
	s.Wait()
	expectDocumentsOfTheSource(t, s)

	// A bad load in the source must trip the brake, and undoing the load must release the brake.
	const displayable = `{"term":{"displayable":true}}`
	shown := s.Count(products, displayable)
	mysql("USE " + s.Env + "; UPDATE catentdesc SET published = published - 1")
	s.Fails(1, "the brake holds", "wait")
	if s.Count(products, displayable) != shown {
		t.Errorf("%d of %d documents are still displayable", s.Count(products, displayable), shown)
	}
	mysql("USE " + s.Env + "; UPDATE catentdesc SET published = published + 1")
	e2e.Eventually(t, "the brake lets go", func() bool { return s.Run("wait").Code == 0 })

	// The unlogged change is kept out of MySQL's binlog, so only `tidelta mirror refresh` can find it.
	const logged = "UPDATE offerprice SET price = price + 1.5; UPDATE catentry SET startdate = '2020-03-29 02:30:00.123456';"
	const unlogged = "DELETE FROM listprice WHERE catentry_id % 3 = 0; UPDATE catgrpdesc SET name = 'Drifted' WHERE catgroup_id = 2;"
	s.Exec(logged)
	mysql("USE " + s.Env + "; BEGIN;" + logged + "COMMIT")
	s.Wait()
	s.ExpectModel()

	s.Exec(unlogged)
	mysql("USE " + s.Env + "; SET sql_log_bin = off;" + unlogged)
	s.Must("mirror", "refresh")
	s.Wait()
	s.ExpectModel()
}
