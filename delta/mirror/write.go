package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
)

// A step in the applier's queue is either a changed row to write, or a function that uses the mirrordb.Writer.
type step struct {
	change *rowChange
	call   func()
}

// queueCall adds a function to the applier's queue. Row changes with no function between them are written together, so they
// must all have the same mirrordb.Mode.
func (a *applier) queueCall(call func()) { a.steps = append(a.steps, step{call: call}) }

// write passes steps to the mirrordb.Writer. Consecutive row changes become one statement per table.
func (a *applier) write(ctx context.Context, steps []step) error {
	for len(steps) > 0 {
		if steps[0].call != nil {
			steps[0].call()
			steps = steps[1:]
			continue
		}
		var tables []*mirrordb.Table
		var newest string // the transaction of the last change
		changes := map[*mirrordb.Table][]*rowChange{}
		for ; len(steps) > 0 && steps[0].call == nil; steps = steps[1:] {
			change := steps[0].change
			if changes[change.table] == nil {
				tables = append(tables, change.table)
			}
			changes[change.table] = append(changes[change.table], change)
			newest = cmp.Or(change.transaction, newest)
		}
		for _, table := range tables {
			if err := a.writeTable(ctx, table, changes[table]); err != nil {
				return err
			}
		}
		if newest != "" {
			a.forgetArrivalsBefore(newest)
		}
	}
	return nil
}

// writeTable writes only the last state of each changed row.
func (a *applier) writeTable(ctx context.Context, table *mirrordb.Table, changes []*rowChange) error {
	changes, err := a.spareMovedRows(ctx, table, changes)
	if err != nil || len(changes) == 0 {
		return err
	}
	if err := a.checkFirstOfEachKey(ctx, table, changes); err != nil {
		return err
	}
	var last, wanted []mirrordb.Change
	places := make(map[string]int, len(changes))
	for _, change := range changes {
		place, again := places[change.key]
		if !again {
			place = len(last)
			places[change.key] = place
			last = append(last, change.Change)
		} else if earlier := last[place]; !earlier.Gone {
			if err := change.checkAgainst(earlier.Values); err != nil {
				return err
			}
			for column, value := range change.Values {
				if value == unsent {
					change.Values[column] = earlier.Values[column]
				}
			}
		}
		last[place] = change.Change
		if change.wanted {
			wanted = append(wanted, change.Change)
		}
	}
	a.writer.Apply(table, last, changes[0].mode)
	if len(wanted) > 0 {
		a.writer.Want(table, wanted)
	}
	return nil
}

func (a *applier) checkFirstOfEachKey(ctx context.Context, table *mirrordb.Table, changes []*rowChange) error {
	if !slices.ContainsFunc(changes, func(c *rowChange) bool { return len(c.blanks) > 0 }) {
		return nil
	}
	var first []*rowChange
	seen := make(map[string]bool, len(changes))
	for _, change := range changes {
		if !seen[change.key] && len(change.blanks) > 0 {
			first = append(first, change)
		}
		seen[change.key] = true
	}
	stored, err := a.storedRows(ctx, table, first)
	for i, row := range stored {
		if row != nil && err == nil {
			err = first[i].checkAgainst(row)
		}
	}
	return err
}

func (a *applier) storedRows(ctx context.Context, table *mirrordb.Table, changes []*rowChange) ([][]*string, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	keys := make([]mirrordb.Change, len(changes))
	for i, change := range changes {
		keys[i] = change.Change
	}
	stored, err := a.writer.Stored(ctx, table, keys)
	return stored, stopIfRefused(err)
}

// stopIfRefused stops the mirror if a table rejects a row, as a custom table's types or constraints can. No retry would help.
func stopIfRefused(err error) error {
	const constraintViolation = "23"
	if sql.IsDataError(err) || strings.HasPrefix(sql.Code(err), constraintViolation) {
		return &debezium.SettingError{Found: "a row does not fit its table in the mirror (" + err.Error() + ")",
			Mend: "mend the row in the source, or give the tables of " + mirrordb.ScriptFile + " the source's types, and no constraint but the primary key"}
	}
	return err
}
