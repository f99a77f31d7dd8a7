package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// ErrTableBusy means that going on would have made the shop wait.
var ErrTableBusy = errors.New("a transaction of the shop is using the table")

// Watch is a table that a file of custom fields asks capture to watch.
type Watch struct {
	Table, Column string // the table may have a schema
	Subject       Subject
	Line          int // where the file says so
}

func (w Watch) key() string { return pgx.Identifier{w.Column}.Sanitize() }

// BareName is a table's name without its schema.
func BareName(table string) string { return table[strings.LastIndex(table, ".")+1:] }

// quoteTable puts a table that has no schema of its own in schema, if there is one.
func quoteTable(schema, table string) string {
	name := pgx.Identifier(strings.Split(table, "."))
	if len(name) == 1 && schema != "" {
		name = pgx.Identifier{schema, table}
	}
	return name.Sanitize()
}

func capturedTables(watches []Watch) []string {
	tables := SourceTables()
	for _, watch := range watches {
		if !slices.Contains(tables, watch.Table) {
			tables = append(tables, watch.Table)
		}
	}
	return tables
}

// CapturedTables lists the tables that capture puts triggers on.
func (db *DB) CapturedTables() []string { return capturedTables(db.watches) }

// captureScript is the SQL that puts triggers on one table, in a transaction of its own: holding
// one table while waiting for the next could deadlock the shop.
func captureScript(schema, table string, watches []Watch) string {
	sources := slices.Clone(Sources)
	for _, watch := range watches {
		if source := (Source{Table: watch.Table, Subject: watch.Subject, Key: watch.key()}); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return render("capture/install", struct {
		Name, Qualified string
		Sources         []Source
	}{BareName(table), quoteTable(schema, table), slices.DeleteFunc(sources, func(s Source) bool { return s.Table != table })})
}

// CaptureSQL returns what InstallCapture runs, for every table.
func CaptureSQL(config Config) string {
	var scripts []string
	for _, table := range capturedTables(config.Watches) {
		scripts = append(scripts, captureScript(config.Schema, table, config.Watches))
	}
	return strings.Join(scripts, "\n")
}

// InstallCapture puts the triggers on one table, or returns ErrTableBusy within a moment.
func (db *DB) InstallCapture(ctx context.Context, table string) error {
	return db.alter(ctx, "capture of "+table, captureScript("", table, db.watches))
}

// CaptureFunctions lists the trigger functions that are installed.
func (db *DB) CaptureFunctions(ctx context.Context) ([]string, error) {
	return all(ctx, db, pgx.RowTo[string], "capture/functions")
}

// RemoveCapture drops one of CaptureFunctions with its triggers, or returns ErrTableBusy.
func (db *DB) RemoveCapture(ctx context.Context, function string) error {
	return db.alter(ctx, function, render("capture/remove", function))
}

func (db *DB) alter(ctx context.Context, what, script string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := db.pool.Exec(ctx, script)
	if sqlState(err) == lockNotAvailable {
		return fmt.Errorf("%s: %w", what, ErrTableBusy)
	}
	return describe(what, err)
}

// Uncaptured lists those of CapturedTables that lack working triggers.
func (db *DB) Uncaptured(ctx context.Context) ([]string, error) {
	type state struct {
		Table    string
		Captured bool
	}
	states, err := all(ctx, db, pgx.RowToStructByPos[state], "capture/state")
	if err != nil {
		return nil, err
	}
	for _, watch := range db.watches {
		captured, err := one(ctx, db, pgx.RowTo[bool], "capture/custom_state", quoteTable("", watch.Table), watch.key())
		if err != nil {
			return nil, err
		}
		states = append(states, state{watch.Table, captured})
	}
	var tables []string
	for _, s := range states {
		if !s.Captured && !slices.Contains(tables, s.Table) {
			tables = append(tables, s.Table)
		}
	}
	return tables, nil
}
