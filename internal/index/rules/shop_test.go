package rules_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/model"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// testShop is a Commerce database, with one connection for a test's edits and a connection pool for tidelta's reads.
type testShop struct {
	*testbed.Database
	reader  *sql.DB
	options index.Options
}

type failer interface {
	Context() context.Context
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func openShop(t *testing.T, file string) *testShop {
	t.Helper()
	db := testbed.NewDatabase(t, file)
	db.Exec("SET synchronous_commit = off; ANALYZE")
	s := &testShop{Database: db}
	s.openReader(t, sql.Config{URL: db.URL})
	must(t, s.reader.Migrate(t.Context(), "test"))
	return s
}

func (s *testShop) openReader(t *testing.T, config sql.Config) {
	t.Helper()
	reader, err := shop.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(reader.Close)
	s.reader = reader
}

// openSample opens the sample shop and adds two SQL procedures to it:
//   - restore() undoes all edits, which is much faster than creating a new database.
//   - reverse_rows() reverses the physical order of each table's rows.
func openSample(t *testing.T) *testShop {
	t.Helper()
	s := openShop(t, testbed.Sample())
	forEachTable := func(format string) (statements string) {
		for _, table := range append(shop.TableNames(), "catovrgrp") {
			statements += strings.ReplaceAll(format, "?", table)
		}
		return statements
	}
	const withoutForeignKeys = " LANGUAGE plpgsql SET session_replication_role = replica AS "
	// Stop vacuum from truncating emptied tables. Truncation takes a lock, and tidelta's reads fail rather than wait for one.
	s.Exec(forEachTable("ALTER TABLE ? SET (vacuum_truncate = off);"))
	s.Exec("CREATE SCHEMA original;" + forEachTable("CREATE TABLE original.? AS TABLE ?;"))
	s.Exec("CREATE PROCEDURE restore()" + withoutForeignKeys + "$$ BEGIN " +
		forEachTable("DELETE FROM ?; INSERT INTO ? TABLE original.?;") + " END $$")
	s.Exec("CREATE PROCEDURE reverse_rows()" + withoutForeignKeys + "$$ BEGIN " +
		forEachTable("WITH gone AS (DELETE FROM ? r RETURNING r, ctid) INSERT INTO ? SELECT (r).* FROM gone ORDER BY ctid DESC;") + " END $$")
	return s
}

func (s *testShop) exec(t failer, statements string) {
	t.Helper()
	_, err := s.Conn.Exec(t.Context(), statements)
	must(t, err)
}

// The documents type has the JSON bodies of built documents, keyed by alias and then by _id.
type documents map[string]map[string][]byte

func alias(kind event.Kind, store int64) string {
	if kind == index.Store {
		return "store"
	}
	return fmt.Sprintf("%d.%s", store, kind)
}

func (s *testShop) read(t failer, f func(reading)) {
	t.Helper()
	builder := index.New(s.options)
	must(t, s.reader.WithSnapshot(t.Context(), func(snap *sql.Snapshot) error {
		stores, err := builder.Stores(t.Context(), snap)
		if err == nil {
			f(reading{t, builder, snap, stores})
		}
		return err
	}))
}

type reading struct {
	t       failer
	builder *index.Builder
	snap    *sql.Snapshot
	stores  []transforms.Store
}

const together = math.MaxInt32

func (r reading) build(batchSize int, kinds ...event.Kind) documents {
	r.t.Helper()
	built := documents{}
	for _, kind := range kinds {
		for after := int64(math.MinInt64); ; {
			ids, err := shop.SourceIDs(r.t.Context(), r.snap, kind, after, batchSize)
			must(r.t, err)
			if len(ids) == 0 {
				break
			}
			r.buildInto(built, kind, ids)
			after = slices.Max(ids)
		}
	}
	return built
}

func (r reading) buildInto(built documents, kind event.Kind, ids []int64) {
	r.t.Helper()
	batch, err := r.builder.Read(r.t.Context(), r.snap, kind, r.stores, ids)
	must(r.t, err)
	must(r.t, batch.Each(func(document index.Document) error {
		if document.Body == nil {
			return document.Err
		}
		name := alias(kind, document.Store)
		if built[name] == nil {
			built[name] = map[string][]byte{}
		}
		if built[name][document.ID] != nil {
			return fmt.Errorf("%s/%s is built twice", name, document.ID)
		}
		built[name][document.ID] = bytes.Clone(document.Body)
		return nil
	}))
}

func (s *testShop) modelled(t failer, now time.Time) map[string]map[string]any {
	t.Helper()
	loaded, err := model.Load(t.Context(), s.Conn)
	must(t, err)
	loaded.NoFallback = s.options.NoFallback
	return loaded.Documents(now)
}

func requireEqual(t failer, want map[string]map[string]any, got documents) {
	t.Helper()
	if lines := model.Diff(want, got); len(lines) > 0 {
		t.Fatalf("%d differences:\n%s", len(lines), strings.Join(lines[:min(len(lines), 12)], "\n"))
	}
}
