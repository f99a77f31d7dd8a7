package sample_test

import (
	"fmt"
	"strings"
	"testing"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/sample"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
)

var small = sample.Shape{Entries: 600, Stores: 2, Languages: 4, Catalogs: 3, Seed: -7}

const dropTables = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"

func open(t *testing.T, database *testbed.Database) *sql.DB {
	t.Helper()
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	return db
}

// digest returns a hash of every row, constraint and index in the database.
func digest(database *testbed.Database) int {
	parts := []string{
		"SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace",
		"SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
	}
	for _, table := range shop.TableNames() {
		parts = append(parts, fmt.Sprintf("SELECT whole::text FROM %s whole", table))
	}
	return database.Int("SELECT sum(hashtext(line)) FROM (" + strings.Join(parts, " UNION ALL ") + ") lines (line)")
}

func TestSeedAloneDecidesTheCatalogWhetherOrNotTheTablesExist(t *testing.T) {
	withTables, bare, otherSeed := testbed.NewDatabase(t), testbed.NewDatabase(t), testbed.NewDatabase(t)
	bare.Exec(dropTables)
	reseeded := small
	reseeded.Seed++
	testbed.Must(t, sample.Fill(t.Context(), open(t, withTables), small))
	testbed.Must(t, sample.Fill(t.Context(), open(t, bare), small))
	testbed.Must(t, sample.Fill(t.Context(), open(t, otherSeed), reseeded))
	if digest(withTables) != digest(bare) {
		t.Error("one seed gave two databases")
	}
	if digest(withTables) == digest(otherSeed) {
		t.Error("two seeds gave one database")
	}
}

func TestEveryEntryBecomesAFullDocumentInEachStoreAndLanguage(t *testing.T) {
	database := testbed.NewDatabase(t)
	db := open(t, database)
	testbed.Must(t, sample.Fill(t.Context(), db, small))
	testbed.Must(t, db.Migrate(t.Context(), database.Name))
	if got := database.Int("SELECT count(*) FILTER (WHERE catenttype_id = 'ItemBean') / count(*) FILTER (WHERE catenttype_id = 'ProductBean') FROM catentry"); got < 10 || got > 14 {
		t.Errorf("a product has %d items on average", got)
	}

	builder := index.New(index.Options{})
	var batch *index.Batch
	testbed.Must(t, db.WithSnapshot(t.Context(), func(snap *sql.Snapshot) error {
		stores, err := builder.Stores(t.Context(), snap)
		testbed.Must(t, err)
		ids, err := shop.SourceIDs(t.Context(), snap, index.Product, 0, 2*small.Entries)
		testbed.Must(t, err)
		batch, err = builder.Read(t.Context(), snap, index.Product, stores, ids)
		return err
	}))
	inMaster, bytes := 0, 0
	testbed.Must(t, batch.Each(func(d index.Document) error {
		if d.Body != nil && strings.Contains(d.ID, fmt.Sprintf("-%d-", sample.MasterCatalog)) {
			inMaster++
			bytes += len(d.Body)
		}
		return d.Err
	}))
	if want := small.Entries * small.Stores * small.Languages; inMaster != want {
		t.Fatalf("the master catalog has %d documents, want %d", inMaster, want)
	}
	if bytes/inMaster < 2048 {
		t.Errorf("a document has %d bytes on average", bytes/inMaster)
	}
}

func TestTheShopHasURLsSynonymsAndLocations(t *testing.T) {
	database := testbed.NewDatabase(t)
	db := open(t, database)
	testbed.Must(t, sample.Fill(t.Context(), db, sample.Shape{Entries: 40, Stores: 1, Languages: 1, Catalogs: 1}))
	testbed.Must(t, db.Migrate(t.Context(), database.Name))

	builder := index.New(index.Options{})
	for kind, parts := range map[event.Kind][]string{
		index.URL:      {`"redirect":`, `"ProductPage"`, `"ProductListPage"`, `"ContentPage"`, `"metaDescription":`},
		index.Synonym:  {`"synonyms"`, `"also"`, `"instead"`, `"landing"`},
		index.Location: {`"point":`, `"centres":`},
	} {
		var all strings.Builder
		testbed.Must(t, db.WithSnapshot(t.Context(), func(snap *sql.Snapshot) error {
			stores, err := builder.Stores(t.Context(), snap)
			testbed.Must(t, err)
			ids, err := shop.SourceIDs(t.Context(), snap, kind, 0, 10_000)
			testbed.Must(t, err)
			batch, err := builder.Read(t.Context(), snap, kind, stores, ids)
			testbed.Must(t, err)
			return batch.Each(func(d index.Document) error {
				all.Write(d.Body)
				return d.Err
			})
		}))
		for _, part := range parts {
			if !strings.Contains(all.String(), part) {
				t.Errorf("no %s document has %s", kind, part)
			}
		}
	}
}

func TestDatabaseThatIsNotEmptyIsRefusedAndLeftAsItWas(t *testing.T) {
	database := testbed.NewDatabase(t)
	db := open(t, database)
	for _, c := range []struct{ state, says string }{
		{"INSERT INTO contract (contract_id) VALUES (1)", "already has data, in the table contract"},
		{"DELETE FROM contract; DROP TABLE inventory", "but not inventory"},
	} {
		database.Exec(c.state)
		if err := sample.Fill(t.Context(), db, small); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("after %q: got %v, want %q", c.state, err, c.says)
		}
		if database.Int("SELECT count(*) FROM language") > 0 {
			t.Errorf("after %q: rows were added", c.state)
		}
	}
}

func TestSizesAtTheEdges(t *testing.T) {
	database := testbed.NewDatabase(t)
	db := open(t, database)
	shape := sample.Default
	shape.Entries = 0
	if err := sample.Fill(t.Context(), db, shape); err == nil || !strings.Contains(err.Error(), "entries, not 0") {
		t.Errorf("no entries: got %v", err)
	}
	shape.Entries = 1
	testbed.Must(t, sample.Fill(t.Context(), db, shape))
	if got := database.Int("SELECT count(*) FROM catentry"); got != 1 {
		t.Errorf("asked for one entry, got %d", got)
	}
}
