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

// captureScript is the SQL that puts triggers on one table, in a transaction of its own: holding
// one table while waiting for the next could deadlock the shop.
func captureScript(schema, table string) string {
	qualified := table
	if schema != "" {
		qualified = pgx.Identifier{schema, table}.Sanitize()
	}
	return render("capture/install", struct {
		Name, Qualified string
		Sources         []Source
	}{table, qualified, slices.DeleteFunc(slices.Clone(Sources), func(s Source) bool { return s.Table != table })})
}

// CaptureSQL returns what InstallCapture runs, for every table.
func CaptureSQL(schema string) string {
	var scripts []string
	for _, table := range SourceTables() {
		scripts = append(scripts, captureScript(schema, table))
	}
	return strings.Join(scripts, "\n")
}

// InstallCapture puts the triggers on one table, or returns ErrTableBusy within a moment.
func (db *DB) InstallCapture(ctx context.Context, table string) error {
	return db.alter(ctx, "capture of "+table, captureScript("", table))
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

// Uncaptured lists the source tables that lack working triggers.
func (db *DB) Uncaptured(ctx context.Context) ([]string, error) {
	type state struct {
		Table    string
		Captured bool
	}
	states, err := all(ctx, db, pgx.RowToStructByPos[state], "capture/state")
	var tables []string
	for _, s := range states {
		if !s.Captured {
			tables = append(tables, s.Table)
		}
	}
	return tables, err
}
