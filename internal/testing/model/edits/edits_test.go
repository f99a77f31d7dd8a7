package edits_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tidelta/internal/testing/model"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
	"tidelta/sql/shop"
)

func newShop(t *testing.T) *testbed.Database {
	t.Helper()
	db := testbed.NewDatabase(t, testbed.Sample())
	db.Exec("SET synchronous_commit = off")
	return db
}

func apply(t *testing.T, db *testbed.Database, edit edits.Edit) {
	t.Helper()
	if _, err := db.Conn.Exec(t.Context(), edit.SQL); err != nil {
		t.Fatalf("%v\n%#v", err, edit)
	}
}

const deltaRows = "SELECT (SELECT count(*) FROM ti_delta_catentry) + (SELECT count(*) FROM ti_delta_catgroup)"

// logWrites installs triggers on the Commerce tables. They log every changed row in a new table, "written".
func logWrites(db *testbed.Database) {
	db.Exec(`CREATE TABLE written (name text, operation text);
		CREATE FUNCTION log_write() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN INSERT INTO written VALUES (TG_TABLE_NAME, TG_OP); RETURN NULL; END $$`)
	for _, table := range shop.TableNames() {
		db.Exec("CREATE TRIGGER log AFTER INSERT OR UPDATE OR DELETE ON " + table + " FOR EACH ROW EXECUTE FUNCTION log_write()")
	}
}

func TestAnyTableWritesEverySourceTableInEveryWay(t *testing.T) {
	db := newShop(t)
	logWrites(db)
	const draws = 30000
	generator, storeLevel := edits.AnyTable(), 0
	covered := false
	for seed := range draws {
		edit := generator.Example(seed)
		if edit.StoreLevel {
			storeLevel++
		}
		if !covered {
			apply(t, db, edit)
			covered = seed%500 == 0 && db.Int("SELECT count(DISTINCT (name, operation)) FROM written") == 3*len(shop.Tables)
		}
	}

	for _, table := range shop.TableNames() {
		if ways := db.Int("SELECT count(DISTINCT operation) FROM written WHERE name = $1", table); ways != 3 {
			t.Errorf("%s saw %d of insert, update and delete", table, ways)
		}
	}
	if percent := 100 * float64(storeLevel) / draws; percent < 2 || percent > 4 {
		t.Errorf("%.1f%% of edits are store level, want about 3%%", percent)
	}
	if count := db.Int(deltaRows); count != 0 {
		t.Errorf("%d delta rows were written", count)
	}
}

func TestReportedEditWritesOneDeltaRowUnlessItIsThere(t *testing.T) {
	db := newShop(t)
	logWrites(db)
	generator := edits.Reported()
	for seed := range 500 {
		edit := generator.Example(seed)
		db.Exec("DELETE FROM written; DELETE FROM ti_delta_catentry; DELETE FROM ti_delta_catgroup")
		apply(t, db, edit)
		if got, want := db.Int(deltaRows), db.Int("SELECT least(count(*), 1) FROM written"); got != want {
			t.Fatalf("%d delta rows, want %d, after %#v", got, want, edit)
		}
		if strings.HasPrefix(edit.Description, "restock") { // this edit reports a fixed id, so a repeat finds its delta row already there
			before := db.Int("SELECT count(*) FROM written")
			apply(t, db, edit)
			if db.Int(deltaRows) > 1 || before > 0 && db.Int("SELECT count(*) FROM written") == before {
				t.Fatalf("a delta row that was there got in the way of %#v", edit)
			}
		}
	}
}

func TestShopOutlastsThousandsOfEdits(t *testing.T) {
	for name, generator := range map[string]*rapid.Generator[edits.Edit]{"AnyTable": edits.AnyTable(), "Reported": edits.Reported()} {
		t.Run(name, func(t *testing.T) {
			db := newShop(t)
			for seed := range 3000 {
				apply(t, db, generator.Example(seed))
			}
			shop, err := model.Load(t.Context(), db.Conn)
			testbed.Must(t, err)
			documents := shop.Documents(time.Now())

			for alias, fields := range map[string][]string{
				"1.product":   {"name", "prices", "inventories", "attributes"},
				"1.category":  {"name", "facets"},
				"1.attribute": {"values", "facet"},
			} {
				for _, field := range fields {
					count := 0
					for _, document := range documents[alias] {
						if document.(map[string]any)[field] != nil {
							count++
						}
					}
					if count < 4 {
						t.Errorf("only %d documents of %s have %s", count, alias, field)
					}
				}
			}
		})
	}
}
