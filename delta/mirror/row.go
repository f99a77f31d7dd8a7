package mirror

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql/mirrordb"
)

type rowChange struct {
	mirrordb.Change
	table *mirrordb.Table
	key   string
	mode  mirrordb.Mode
	// blanks lists the columns that are null, zero or empty both before and after an update. They may really be blank, or the
	// source database may not have logged them: see checkAgainst.
	blanks     []int
	mayBeStale bool // the mirror's copy of the row may be out of date
	wanted     bool // the connector must resend the row

	// Only spareMovedRows reads the fields below.
	transaction   string
	resent        bool // the connector may have sent this change before
	inserted      bool
	followsDelete bool              // the previous change may have deleted from the same table
	deletion      *debezium.Message // nil unless the change is a delete
}

func (c *rowChange) keyText() string {
	return strings.ReplaceAll(strings.TrimSuffix(c.key, "\x00"), "\x00", ", ")
}

// unsent stands for a column value that Debezium left out, so the mirror keeps the stored value. Compare it by pointer.
var unsent = new(mirrordb.Unsent)

// The queue method adds a change to a.steps, unless its table is not mirrored.
// `continues` is set if the change may not be the first of its transaction.
func (a *applier) queue(table *mirrordb.Table, m *debezium.Message, origin mirrordb.Origin, continues bool) (err error) {
	if table == nil {
		return nil
	}
	mode := a.mode()
	change := &rowChange{table: table, mode: mode, mayBeStale: a.progress.Incomplete != ""}
	change.Origin, change.Gone = origin, m.Op == debezium.Delete
	switch m.Op {
	case debezium.Truncate:
		a.queueCall(func() { a.writer.Remove(table, false, origin, mode) })
		return nil
	case debezium.Delete:
		change.Values, err = valuesOf(table, m, m.Before, true)
	case debezium.Create, debezium.Update, debezium.Read:
		change.Values, err = valuesOf(table, m, m.After, false)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	var key strings.Builder
	for _, column := range table.Key {
		key.WriteString(*change.Values[column] + "\x00")
	}
	change.key = key.String()
	change.wanted = slices.Contains(change.Values, unsent) && a.mayLackText(m)
	if m.Op == debezium.Update && a.mayOmitColumns(m) {
		if err := change.findBlanks(m); err != nil {
			return err
		}
	}
	// spareMovedRows handles an UPDATE that gives a row a key that another row still has. MySQL does not allow such an UPDATE.
	if m.Op != debezium.Read && m.Source.Connector != debezium.MySQL {
		change.transaction, _ = m.TransactionID()
		change.resent = a.resent != "" && change.transaction == a.resent
		change.inserted, change.followsDelete = m.Op == debezium.Create, a.followsDelete(table, continues)
		if change.Gone {
			change.deletion = m
		}
	}
	a.steps = append(a.steps, step{change: change})
	return nil
}

// mayLackText reports whether the mirror may lack the current value of a large text column that Debezium left out of m.
func (a *applier) mayLackText(m *debezium.Message) bool {
	switch {
	case m.Op == debezium.Read:
		return false
	case m.Source.Connector == debezium.Db2: // Db2 never logs large text columns, even if they changed
		return true
	}
	// Other databases leave out a text only if it is unchanged, so the mirror usually has it. But a row whose key changed arrives
	// as an insert, and has no stored text under its new key. And an incremental snapshot skips rows that change while it runs.
	return m.Op == debezium.Create || a.progress.Snapshot.Incremental
}

func (a *applier) mode() mirrordb.Mode {
	return mirrordb.Mode{Report: a.progress.Copied != "", MarkSeen: a.progress.Snapshot.Running && !a.isFirstSnapshot()}
}

func valuesOf(table *mirrordb.Table, m *debezium.Message, image debezium.Image, onlyKey bool) ([]*string, error) {
	values := make([]*string, len(table.Columns))
	for i, column := range table.Columns {
		inKey := slices.Contains(table.Key, i)
		if onlyKey && !inKey {
			continue
		}
		field, sent := image.Field(column.Name)
		if !sent && column.Optional {
			continue
		} else if !sent {
			return nil, &debezium.SettingError{Found: nameOf(table, i) + " is missing",
				Mend: "set the connector's column.include.list as `tidelta mirror config` prints it"}
		}
		value, err := m.Value(field, image[field], column.Type)
		switch {
		case isStop(err):
			return nil, fmt.Errorf("%s is %w", nameOf(table, i), err)
		case err != nil:
			return nil, misfit(table, image, i, err.Error())
		case value.Null && inKey:
			return nil, misfit(table, image, i, "a part of the key, and has no value")
		case value.Unavailable:
			values[i] = unsent
		case !value.Null:
			values[i] = &value.Text
		}
	}
	return values, nil
}

// misfitError is a debezium.SettingError for a value that the mirror's column cannot store. It affects only one row.
type misfitError struct{ error }

func (e misfitError) Unwrap() error { return e.error }

func isMisfit(err error) bool { return errors.As(err, new(misfitError)) }

// misfit returns the error for a value that does not fit its column. The error stops the mirror, because skipping the row is
// unsafe: the row might exclude entries from a contract, and buyers would then see those entries.
func misfit(table *mirrordb.Table, image debezium.Image, column int, what string) error {
	var key []string
	for _, part := range table.Key {
		field, _ := image.Field(table.Columns[part].Name)
		key = append(key, fmt.Sprintf("%.40s", strings.Trim(string(image[field]), `"`)))
	}
	return misfitError{&debezium.SettingError{
		Found: fmt.Sprintf("in the row (%s), %s is %s", strings.Join(key, ", "), nameOf(table, column), what),
		Mend:  "mend or delete that row in the source"}}
}

func nameOf(table *mirrordb.Table, column int) string {
	return strings.ToUpper(table.Name + "." + table.Columns[column].Name)
}

// mayOmitColumns reports whether to check an update for columns that the source did not log.
// The check is skipped if the mirror's row could be newer than the update.
func (a *applier) mayOmitColumns(m *debezium.Message) bool {
	committed, _ := m.Source.Committed()
	return (m.Source.Connector == debezium.Oracle || m.Source.Connector == debezium.MySQL) &&
		!a.progress.Redelivering && committed.After(a.progress.AheadUntil)
}

func (c *rowChange) findBlanks(m *debezium.Message) error {
	if !slices.ContainsFunc(c.Values, isBlank) {
		return nil
	}
	before, err := valuesOf(c.table, m, m.Before, false)
	if isMisfit(err) && c.mayBeStale { // the old value did not fit its column, and this update corrects it
		before, err = c.Values, nil
	}
	for i := range before {
		if isBlank(before[i]) && sameBlank(before[i], c.Values[i]) {
			c.blanks = append(c.blanks, i)
		}
	}
	return err
}

// blank matches the placeholders (such as 0, false or "") that Debezium sends for a NOT NULL column that was not logged.
var blank = regexp.MustCompile(`^( *|0(\.0*)?|false|1970-01-01([ T]00:00:00(Z|\+00)?)?)$`)

func isBlank(value *string) bool { return value == nil || blank.MatchString(*value) }

func sameBlank(blank, other *string) bool { return isBlank(other) && (blank == nil) == (other == nil) }

// checkAgainst detects a source database that logs only some columns. It fails if a column is blank in the update's old values
// but not in the mirror's row. If the mirror's row may be stale, it asks for the row to be resent instead.
func (c *rowChange) checkAgainst(row []*string) error {
	for _, column := range c.blanks {
		switch {
		case row[column] == unsent || sameBlank(c.Values[column], row[column]):
		case c.mayBeStale:
			c.Values[column], c.wanted = unsent, true
		default:
			return &debezium.SettingError{
				Found: fmt.Sprintf("an update says that %s was blank in the row (%s), which it is not in the mirror, so the source logs only some columns",
					nameOf(c.table, column), c.keyText()),
				Mend: "give the table ALL COLUMNS supplemental logging as `tidelta mirror sql` prints it (in MySQL, binlog_row_image=FULL)"}
		}
	}
	return nil
}
