package index_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/google/go-cmp/cmp"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// oneStore is store 1 with one language, contract 5, price list 1, and catalog 10 with top category 1.
const oneStore = `
	INSERT INTO language VALUES (-1, 'en_US');
	INSERT INTO storeent (storeent_id, identifier) VALUES (1, 'Shop');
	INSERT INTO store (store_id, language_id) VALUES (1, -1);
	INSERT INTO contract (contract_id) VALUES (5);
	INSERT INTO storedef VALUES (1, 5);
	INSERT INTO catalog (catalog_id, identifier) VALUES (10, 'Master');
	INSERT INTO storecat VALUES (10, 1, '1');
	INSERT INTO tradeposcn (tradeposcn_id, name) VALUES (1, 'Prices');
	INSERT INTO catgrptpc VALUES (10, 0, 1, 1);
	INSERT INTO catgroup (catgroup_id, identifier) VALUES (1, 'Top');
	INSERT INTO cattogrp VALUES (10, 1, 1);`

type testShop struct {
	*testbed.Database
	t       testing.TB
	db      *sql.DB
	builder *index.Builder
}

func openShop(t testing.TB, files ...string) *testShop {
	t.Helper()
	database := testbed.NewDatabase(t, files...)
	db, err := shop.Open(t.Context(), sql.Config{URL: database.URL})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	testbed.Must(t, db.Migrate(t.Context(), database.Name))
	return &testShop{database, t, db, index.New(index.Options{})}
}

func smallShop(t testing.TB, rows string) *testShop {
	t.Helper()
	s := openShop(t)
	s.Exec(oneStore + rows)
	return s
}

func (s *testShop) snapshot(read func(*sql.Snapshot, []transforms.Store)) {
	s.t.Helper()
	testbed.Must(s.t, s.db.WithSnapshot(s.t.Context(), func(snap *sql.Snapshot) error {
		stores, err := s.builder.Stores(s.t.Context(), snap)
		if err == nil {
			read(snap, stores)
		}
		return err
	}))
}

// With no ids, this reads the rows of every id.
func (s *testShop) read(kind event.Kind, ids ...int64) (batch *index.Batch) {
	s.t.Helper()
	s.snapshot(func(snap *sql.Snapshot, stores []transforms.Store) {
		var err error
		if len(ids) == 0 {
			ids, err = shop.SourceIDs(s.t.Context(), snap, kind, math.MinInt64, math.MaxInt32)
			testbed.Must(s.t, err)
		}
		batch, err = s.builder.Read(s.t.Context(), snap, kind, stores, ids)
		testbed.Must(s.t, err)
	})
	return batch
}

// The key is the document's _id.
type documents map[string]index.Document

func (s *testShop) each(batch *index.Batch) documents {
	s.t.Helper()
	all := documents{}
	testbed.Must(s.t, batch.Each(func(d index.Document) error {
		if _, twice := all[d.ID]; twice {
			s.t.Errorf("%s is yielded twice", d.ID)
		}
		d.Body = slices.Clone(d.Body)
		all[d.ID] = d
		return nil
	}))
	return all
}

func (s *testShop) build(kind event.Kind, ids ...int64) documents {
	s.t.Helper()
	return s.each(s.read(kind, ids...))
}

func (all documents) counts(store int64) (counts shop.Tally) {
	sources := map[int64]bool{}
	for _, d := range all {
		if d.Store == store && d.Body != nil {
			counts.Documents++
			sources[d.Source] = true
		}
	}
	counts.Sources = int64(len(sources))
	return counts
}

// The result is "" if the document has no value at the dotted path.
func at(t testing.TB, document []byte, path string) string {
	t.Helper()
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		if len(document) > 0 {
			testbed.Must(t, json.Unmarshal(document, &members))
		}
		document = members[name]
	}
	return string(document)
}

// expect checks the fields of one document. The keys of `want` are dotted field paths, and its values are the expected JSON.
func (all documents) expect(t testing.TB, id string, want map[string]string) {
	t.Helper()
	if all[id].Body == nil {
		t.Fatalf("%s has no document (error: %v)", id, all[id].Err)
	}
	for path, value := range want {
		equal(t, id+" "+path, at(t, all[id].Body, path), value)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
