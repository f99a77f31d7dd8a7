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

// step is a row's change, or anything else that must be written in its turn.
type step struct {
	change *rowChange
	do     func()
}

// then adds a step that is not a row's change. The changes between two such steps all have one mirrordb.Mode.
func (a *applier) then(do func()) { a.steps = append(a.steps, step{do: do}) }

// write gives steps to the writer. Changes that follow each other take one statement for each table.
func (a *applier) write(ctx context.Context, steps []step) error {
	for len(steps) > 0 {
		if steps[0].do != nil {
			steps[0].do()
			steps = steps[1:]
			continue
		}
		var tables []*mirrordb.Table
		var newest string // the transaction of the last change
		changes := map[*mirrordb.Table][]*rowChange{}
		for ; len(steps) > 0 && steps[0].do == nil; steps = steps[1:] {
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

// writeTable writes only the last change of each key.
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
			place, places[change.key], last = len(last), len(last), append(last, mirrordb.Change{})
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

// checkFirstOfEachKey checks the blanks of each key's first change against the row in the database.
func (a *applier) checkFirstOfEachKey(ctx context.Context, table *mirrordb.Table, changes []*rowChange) error {
	if !slices.ContainsFunc(changes, func(c *rowChange) bool { return len(c.blanks) > 0 }) {
		return nil
	}
	var first []*rowChange
	var asked []mirrordb.Change
	met := make(map[string]bool, len(changes))
	for _, change := range changes {
		if !met[change.key] && len(change.blanks) > 0 {
			first, asked = append(first, change), append(asked, change.Change)
		}
		met[change.key] = true
	}
	stored, err := a.writer.Stored(ctx, table, asked)
	for i, row := range stored {
		if row != nil && err == nil {
			err = first[i].checkAgainst(row)
		}
	}
	return refused(err)
}

// refused turns the error of a row that a shop's own table does not take into a stop, since no retry would mend it.
func refused(err error) error {
	const constraintViolation = "23"
	if sql.IsDataError(err) || strings.HasPrefix(sql.Code(err), constraintViolation) {
		return &debezium.SettingError{Found: "a row does not fit its table in the mirror (" + err.Error() + ")",
			Mend: "mend the row in the source, or give the tables of " + mirrordb.ScriptFile + " the source's types, and no constraint but the primary key"}
	}
	return err
}
