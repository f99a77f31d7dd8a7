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

// rowChange is a change that waits to be written.
type rowChange struct {
	mirrordb.Change
	table *mirrordb.Table
	key   string
	mode  mirrordb.Mode
	// blanks are the columns that an update says were blank and still are. An update says the same of a
	// column that the source did not log, so they are checked against the mirror's row.
	blanks []int
	// doubtful is set if the mirror's row may be out of date, so that a mismatch proves nothing.
	doubtful bool
	// wanted is set if the connector must be asked for the row.
	wanted bool

	// These are for spareMovedRows, and are set only if the source's rows can share a key.
	transaction   string
	resent        bool // see applier.resent
	inserted      bool
	followsDelete bool              // of an insert
	deletion      *debezium.Message // of a delete
}

func (c *rowChange) keyText() string {
	return strings.ReplaceAll(strings.TrimSuffix(c.key, "\x00"), "\x00", ", ")
}

// unsent is the value of a column that keeps what is stored. It is compared by its address.
var unsent = new(mirrordb.Unsent)

// gather adds the step for a change. A table that is not mirrored is nil. continues says that the change may not be its transaction's first.
func (a *applier) gather(table *mirrordb.Table, m *debezium.Message, origin mirrordb.Origin, continues bool) (err error) {
	if table == nil {
		return nil
	}
	mode := a.mode()
	change := &rowChange{table: table, mode: mode, doubtful: a.progress.Incomplete != ""}
	change.Origin, change.Gone = origin, m.Op == debezium.Delete
	switch m.Op {
	case debezium.Truncate:
		a.then(func() { a.writer.RemoveAll(table, origin, mode) })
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
		if change.blanks, err = blanksOf(change, m); err != nil {
			return err
		}
	}
	if m.Op != debezium.Read && canShareKeys(m.Source) {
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

// mayLackText reports whether a large text that a change left out may differ from the stored one.
func (a *applier) mayLackText(m *debezium.Message) bool {
	switch {
	case m.Op == debezium.Read:
		return false
	case m.Source.Connector == debezium.Db2: // it logs none at all
		return true
	}
	// The others leave out only a text that is unchanged. But a new key has no stored row, and a
	// refresh leaves out a row that changes while it is being read.
	return m.Op == debezium.Create || a.progress.Snapshot.Incremental
}

func (a *applier) mode() mirrordb.Mode {
	return mirrordb.Mode{Report: a.progress.Copied != "", Note: a.progress.Snapshot.Running && !a.isFirstSnapshot()}
}

// valuesOf reads an image for each of a table's columns, or only for its key.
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
		case errors.As(err, new(*debezium.SettingError)):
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

// misfitError is the SettingError of one row, which says nothing against the connector's other records.
type misfitError struct{ error }

func (e misfitError) Unwrap() error { return e.error }

func isMisfit(err error) bool { return errors.As(err, new(misfitError)) }

// misfit stops the mirror at a value that its column cannot hold. Going on without the change could widen what
// a buyer sees, since the row may be an exclusion.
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

// mayOmitColumns reports whether an update's blanks should be checked against the mirror's row. That takes a
// source that can be set to log only some columns, and a row that cannot be newer than the update.
func (a *applier) mayOmitColumns(m *debezium.Message) bool {
	committed, _ := m.Source.Committed()
	return (m.Source.Connector == debezium.Oracle || m.Source.Connector == debezium.MySQL) &&
		!a.progress.Replaying && committed.After(a.progress.AheadUntil)
}

// blanksOf returns the columns that are blank both before and after an update.
func blanksOf(change *rowChange, m *debezium.Message) (blanks []int, err error) {
	if !slices.ContainsFunc(change.Values, isBlank) {
		return nil, nil
	}
	before, err := valuesOf(change.table, m, m.Before, false)
	if isMisfit(err) && change.doubtful { // the update mends a row that a refresh could not store
		before, err = change.Values, nil
	}
	for i := range before {
		if isBlank(before[i]) && sameBlank(before[i], change.Values[i]) {
			blanks = append(blanks, i)
		}
	}
	return blanks, err
}

// blank matches what Debezium sends for a NOT NULL column that it has no value for, in Debezium's spelling or PostgreSQL's.
var blank = regexp.MustCompile(`^( *|0(\.0*)?|false|1970-01-01([ T]00:00:00(Z|\+00)?)?)$`)

func isBlank(value *string) bool { return value == nil || blank.MatchString(*value) }

func sameBlank(blank, other *string) bool { return isBlank(other) && (blank == nil) == (other == nil) }

// checkAgainst compares a change's blanks with the row that it replaces.
func (c *rowChange) checkAgainst(row []*string) error {
	for _, column := range c.blanks {
		switch {
		case row[column] == unsent || sameBlank(c.Values[column], row[column]):
		case c.doubtful:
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
