package sweep

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"tidelta/delta"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/changes"
)

// The capture tests are in this package because they also check that the sweep does not report a captured change again.

func TestWritesStraightToPartitionsAreCaptured(t *testing.T) {
	s := newShop(t, stocked+`ALTER TABLE inventory RENAME TO whole;
		CREATE TABLE inventory (LIKE whole INCLUDING ALL) PARTITION BY LIST (store_id);
		CREATE TABLE inventory_one PARTITION OF inventory FOR VALUES IN (1);
		CREATE TABLE inventory_two PARTITION OF inventory FOR VALUES IN (2);
		INSERT INTO inventory TABLE whole; DROP TABLE whole`)
	s.install()
	s.expect("UPDATE inventory_one SET quantity = 99 WHERE catentry_id = 420", "capture inventory product {420}")
	s.expect("UPDATE inventory SET store_id = 2 WHERE catentry_id = 401", "capture inventory product {401}")
	s.expect("TRUNCATE inventory_two", "capture inventory product {401}")

	owner := roleOf(t, s.Role("GRANT CREATE ON SCHEMA public TO %[1]s; ALTER TABLE inventory OWNER TO %[1]s"))
	s.expect("SET ROLE " + owner + "; CREATE TABLE inventory_later PARTITION OF inventory FOR VALUES IN (3); RESET ROLE")
	s.expect("INSERT INTO inventory_later VALUES (201, 1, 3, 1), (301, 1, 3, 1)", "capture inventory product {201,301}")
	s.expect("UPDATE inventory_later SET quantity = 1")
	s.expect("UPDATE inventory_later SET catentry_id = 401 WHERE catentry_id = 301", "capture inventory product {301,401}")
	s.expect("DELETE FROM inventory_later WHERE catentry_id = 201", "capture inventory product {201}")
	s.expect("ALTER TABLE inventory DETACH PARTITION inventory_later", "sweep inventory product {401}")
	testbed.Must(t, delta.RemoveCapture(t.Context(), s.capture))
	s.expectCapture(changes.CaptureOff)
}

func roleOf(t *testing.T, databaseURL string) string {
	address, err := url.Parse(databaseURL)
	testbed.Must(t, err)
	return address.User.Username()
}

func TestOutdatedTriggersAreNoticedAndKeepWorking(t *testing.T) {
	s := newShop(t, stocked+"ALTER TABLE inventory DROP inventoryflags; DROP TABLE langpair")
	s.Load(testbed.Path("testdata", "first-release-capture.sql"))
	s.expectCapture(changes.CaptureOutdated)
	s.expect("UPDATE inventory SET quantity = 0 WHERE catentry_id = 401", "capture product {401}", "sweep inventory product {401}")
	s.install()
	s.expect("TRUNCATE inventory", "capture inventory product {401,420}")

	s.Exec("ALTER TABLE inventory ADD inventoryflags integer")
	s.expectCapture(changes.CaptureOutdated)
	s.install()
	s.Exec("ALTER TABLE offer DISABLE TRIGGER tidelta_update")
	s.expectCapture(changes.CapturePartial)
	s.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; TRUNCATE inventory; COMMIT", "capture everything {0}")
}

func TestADBAWhoIsNoSuperuserCanInstallCapture(t *testing.T) {
	manual, err := os.ReadFile(testbed.Path("docs", "run", "security.md"))
	testbed.Must(t, err)
	_, grants, _ := strings.Cut(string(manual), "```sql\n")
	grants, _, _ = strings.Cut(grants, "```")

	database := testbed.NewDatabase(t, testbed.Sample())
	dbaURL := database.Role(`ALTER ROLE %[1]s CREATEROLE; GRANT CREATE ON DATABASE ` + database.Name + ` TO %[1]s; ALTER SCHEMA public OWNER TO %[1]s;
		DO $$ DECLARE t text; BEGIN FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
			EXECUTE 'ALTER TABLE ' || t || ' OWNER TO %[1]s'; END LOOP; END $$`)
	dba, indexer := roleOf(t, dbaURL), roleOf(t, dbaURL)+"_indexer"
	asDBA := *database
	asDBA.Conn = testbed.Connect(t, dbaURL)
	asDBA.Exec(strings.ReplaceAll("CREATE ROLE indexer LOGIN;"+grants, "indexer", indexer))
	t.Cleanup(func() {
		_, _ = database.Conn.Exec(context.Background(), fmt.Sprintf("DROP OWNED BY %s CASCADE; DROP ROLE %[1]s", indexer))
	})

	s := &testShop{Database: &asDBA, t: t, db: open(t, strings.Replace(dbaURL, dba, indexer, 1))}
	s.capture = changes.Capture{DB: s.db}
	byDBA := changes.Capture{DB: open(t, dbaURL)}
	expectWorking := func(quantity int) {
		t.Helper()
		s.expectCapture(changes.CaptureOn)
		s.expect(fmt.Sprintf("UPDATE inventory SET quantity = %d WHERE catentry_id = 420", quantity), "capture inventory product {420}")
		if others := database.Int(`SELECT count(*) FROM pg_proc WHERE pronamespace = 'tidelta'::regnamespace AND proowner <> $1::text::regrole`, indexer); others > 0 {
			t.Errorf("%d functions would run with other rights than tidelta's", others)
		}
		testbed.Must(t, delta.RemoveCapture(t.Context(), byDBA))
		s.expectCapture(changes.CaptureOff)
	}

	// Before the first `tidelta run`, installing capture also creates the tidelta schema.
	testbed.Must(t, delta.InstallCapture(t.Context(), byDBA, "auth"))
	s.restart(true)
	expectWorking(71)

	asDBA.Exec("REVOKE " + indexer + " FROM CURRENT_USER")
	asDBA.Exec(byDBA.SQL("public"))
	expectWorking(72)
	testbed.Must(t, delta.InstallCapture(t.Context(), byDBA, "auth"))
	expectWorking(73)
	if database.Int("SELECT pg_has_role($1, $2, 'USAGE')::integer", dba, indexer) != 0 {
		t.Error("the DBA has kept tidelta's role")
	}
}
