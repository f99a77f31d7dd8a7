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

// ErrTableBusy means that tidelta gave up waiting for a table's lock, so as not to block the shop's queries.
var ErrTableBusy = errors.New("a transaction of the shop is using the table")

// Capture manages tidelta's triggers. A trigger reports a key when a statement changes the checksum of that key's rows (the
// digest; see Tracked). The trigger also records how the checksum changed, so that the sweep does not report the key again.
type Capture struct {
	DB     *sql.DB
	Custom []shop.CustomQuery
}

// Tables lists the tables to put triggers on. Installation skips any that turn out to be views or missing.
func (c Capture) Tables() (tables []string) {
	for _, t := range Track("", shop.Tables, c.Custom) {
		if !slices.Contains(tables, t.Table) {
			tables = append(tables, t.Table)
		}
	}
	return tables
}

func (c Capture) script(name, schema string, tables ...string) sql.Query {
	all := Track(schema, shop.Tables, c.Custom)
	var literals []string
	for _, table := range tables {
		ofTable := slices.DeleteFunc(slices.Clone(all), func(t Tracked) bool { return t.Table != table })
		literals = append(literals, "'"+strings.ReplaceAll(asJSON(ofTable), "'", "''")+"'")
	}
	return Queries.Render(name, literals)
}

// SQL returns a script that installs the triggers on every table. It does not use c.DB.
func (c Capture) SQL(schema string) string {
	return c.script("capture/install_all", schema, c.Tables()...).Text
}

// Install puts the triggers on one table, or returns ErrTableBusy after a short lock timeout.
func (c Capture) Install(ctx context.Context, table string) error {
	return c.alter(ctx, "capture of "+table, c.script("capture/install", "", table))
}

// Functions lists the trigger functions that are installed.
func (c Capture) Functions(ctx context.Context) ([]string, error) {
	return sql.Values[string](ctx, c.DB, query("capture/functions"))
}

// Remove drops a trigger function with its triggers, or returns ErrTableBusy.
func (c Capture) Remove(ctx context.Context, function string) error {
	return c.alter(ctx, function, Queries.Render("capture/remove", function))
}

func (c Capture) alter(ctx context.Context, what string, script sql.Query) error {
	script.Name = what
	err := c.DB.Raw().Do(ctx, script)
	if sql.Code(err) == sql.LockNotAvailable {
		return fmt.Errorf("%s: %w", what, ErrTableBusy)
	}
	return err
}

// CaptureState says whether the triggers are installed and current.
type CaptureState string

const (
	CaptureOn       CaptureState = "on"
	CaptureOff      CaptureState = "off"
	CapturePartial  CaptureState = "partial"
	CaptureOutdated CaptureState = "outdated" // some triggers come from another tidelta version, or watch other columns
)

// Problem describes what is wrong in this state and how to fix it, or returns "".
func (s CaptureState) Problem() string {
	switch s {
	case CapturePartial:
		return "capture is on only some tables: run `tidelta capture install` or `remove` again"
	case CaptureOutdated:
		return "the capture triggers are outdated: run `tidelta capture install` again"
	}
	return ""
}

// State reports whether the triggers are installed and up to date. It ignores views and unreadable tables, which need none.
func (c Capture) State(ctx context.Context) (CaptureState, error) {
	type table struct{ Captured, Current bool }
	tables, err := sql.Rows[table](ctx, c.DB.Raw(), query("capture/state"), asJSON(Track("", shop.Tables, c.Custom)))
	switch {
	case !slices.ContainsFunc(tables, func(t table) bool { return t.Captured }):
		return CaptureOff, err
	case slices.ContainsFunc(tables, func(t table) bool { return !t.Current }):
		return CaptureOutdated, nil
	case slices.ContainsFunc(tables, func(t table) bool { return !t.Captured }):
		return CapturePartial, nil
	}
	return CaptureOn, nil
}
