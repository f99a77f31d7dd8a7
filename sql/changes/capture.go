package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidelta/sql"
	"tidelta/sql/shop"
)

// ErrTableBusy means that going on would have made the shop wait.
var ErrTableBusy = errors.New("a transaction of the shop is using the table")

// Capture is the triggers on the source tables, and on those that custom fields ask to have watched.
type Capture struct {
	DB      *sql.DB
	Watches []shop.Watch
}

// Tables lists the tables that get triggers.
func (c Capture) Tables() []string {
	tables := shop.TableNames()
	for _, watch := range c.Watches {
		if !slices.Contains(tables, watch.Table) {
			tables = append(tables, watch.Table)
		}
	}
	return tables
}

// script is the SQL that puts triggers on one table, in a transaction of its own: holding one
// table while waiting for the next could deadlock the shop.
func (c Capture) script(schema, table string) sql.Query {
	var reports []shop.Report
	if at := slices.Index(shop.TableNames(), table); at >= 0 {
		reports = slices.Clone(shop.Tables[at].Reports)
	}
	for _, watch := range c.Watches {
		if watch.Table == table && !slices.Contains(reports, watch.Report()) {
			reports = append(reports, watch.Report())
		}
	}
	return Queries.Render("capture/install", struct {
		Name, Qualified string
		Reports         []shop.Report
	}{shop.BareName(table), shop.QuoteTable(schema, table), reports})
}

// SQL returns what Install runs, for every table. It needs no DB.
func (c Capture) SQL(schema string) string {
	var scripts []string
	for _, table := range c.Tables() {
		scripts = append(scripts, c.script(schema, table).Text)
	}
	return strings.Join(scripts, "\n")
}

// Install puts the triggers on one table, or returns ErrTableBusy within a moment.
func (c Capture) Install(ctx context.Context, table string) error {
	return c.alter(ctx, "capture of "+table, c.script("", table))
}

// Functions lists the trigger functions that are installed.
func (c Capture) Functions(ctx context.Context) ([]string, error) {
	return sql.Values[string](ctx, c.DB, query("capture/functions"))
}

// Remove drops one of Functions with its triggers, or returns ErrTableBusy.
func (c Capture) Remove(ctx context.Context, function string) error {
	return c.alter(ctx, function, Queries.Render("capture/remove", function))
}

func (c Capture) alter(ctx context.Context, what string, script sql.Query) error {
	script.Name = what
	err := c.DB.Do(ctx, script)
	if sql.Code(err) == sql.LockNotAvailable {
		return fmt.Errorf("%s: %w", what, ErrTableBusy)
	}
	return err
}

// Uncaptured lists those of Tables that lack working triggers.
func (c Capture) Uncaptured(ctx context.Context) ([]string, error) {
	type state struct {
		Table    string
		Captured bool
	}
	states, err := sql.Rows[state](ctx, c.DB, query("capture/state"))
	if err != nil {
		return nil, err
	}
	for _, watch := range c.Watches {
		captured, err := sql.Value[bool](ctx, c.DB, query("capture/custom_state"), shop.QuoteTable("", watch.Table), watch.Report().Key)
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
