package mirror

import (
	"context"
	"maps"
	"slices"

	"tidelta/sql/mirrordb"
)

// Db2 and Oracle check a key only at the end of a statement, so one UPDATE can move a row onto a key that another
// row has yet to leave. Debezium sends each move as a delete and an insert. Two rows that swap the keys A and B come as
//
//	delete A, insert B, delete B, insert A
//
// The mirror has one row for each key, so "delete B" would remove the row that has just moved in. spareMovedRows drops it.

func (a *applier) spareMovedRows(ctx context.Context, table *mirrordb.Table, changes []*rowChange) ([]*rowChange, error) {
	suspects := insertsThatMayBeMoves(changes)
	if len(suspects) == 0 && len(a.arrivals) == 0 && !slices.ContainsFunc(changes, func(c *rowChange) bool { return c.resent }) {
		return changes, nil
	}
	stored, err := a.storedRows(ctx, table, suspects)
	if err != nil {
		return nil, err
	}
	taken := make(map[string]bool, len(suspects))
	for i, row := range stored {
		taken[suspects[i].key] = row != nil
	}
	kept := make([]*rowChange, 0, len(changes))
	for _, change := range changes {
		name := table.Name + " " + change.keyText()
		arrival, shared := a.arrivals[name]
		shared = shared && arrival.Transaction == change.transaction
		switch {
		// A row has taken a key that another row still has. Save the new row's values, to tell which row a later delete is for.
		case change.inserted && taken[change.key] && change.transaction != "", shared && !change.Gone:
			a.arrivals[name] = mirrordb.Arrival{Transaction: change.transaction, Values: slices.Clone(change.Values)}
		case change.Gone && shared:
			delete(a.arrivals, name)
			if change.isNotAbout(arrival.Values) {
				continue
			}
			// Two rows have had this key, and we cannot tell which one the delete is for. Normally it is for the earlier row, so
			// skip it. But if the mirror may be out of date, the earlier row may have left the source long ago, so apply the
			// delete. In both cases, ask the connector to resend the row with this key.
			if !change.resent && !change.mayBeStale && !change.mode.MarkSeen {
				a.writer.Want(table, []mirrordb.Change{change.Change})
				continue
			}
			change.wanted = true
		case change.Gone && change.resent: // we may have rightly skipped this delete the first time, so ask for the row again
			change.wanted = true
		}
		taken[change.key] = !change.Gone
		kept = append(kept, change)
	}
	return kept, nil
}

// insertsThatMayBeMoves returns the inserts that may be part of a key update. Only these need a look-up in the mirror,
// so a load of new rows needs no look-ups.
func insertsThatMayBeMoves(changes []*rowChange) (inserts []*rowChange) {
	if !slices.ContainsFunc(changes, func(c *rowChange) bool { return c.inserted }) {
		return nil
	}
	deleted := map[string]bool{}
	for _, change := range changes {
		if change.Gone {
			deleted[change.key] = true
		}
	}
	for _, change := range changes {
		if change.inserted && (change.followsDelete || deleted[change.key]) {
			inserts = append(inserts, change)
		}
	}
	return inserts
}

// followsDelete reports whether the previous change may have been a delete from this table. If so, an insert may really be
// an update of a row's key, which Debezium sends as a delete and then an insert.
func (a *applier) followsDelete(table *mirrordb.Table, continues bool) bool {
	if len(a.steps) == 0 {
		return continues
	}
	last := a.steps[len(a.steps)-1].change
	return last != nil && last.Gone && last.table == table
}

// forgetArrivalsBefore forgets the rows that took another row's key in earlier transactions. They are no longer needed, because
// the other row's delete always comes in the same transaction.
func (a *applier) forgetArrivalsBefore(transaction string) {
	maps.DeleteFunc(a.arrivals, func(_ string, arrival mirrordb.Arrival) bool { return arrival.Transaction != transaction })
}

// isNotAbout reports whether the delete c is for a row other than `row`. It compares `row` with the deleted row's values.
// It ignores blank values in c, because PostgreSQL sends blanks for columns that it did not log.
func (c *rowChange) isNotAbout(row []*string) bool {
	before, err := valuesOf(c.table, c.deletion, c.deletion.Before, false)
	if err != nil || len(row) != len(before) {
		return false
	}
	for i, value := range before {
		if isBlank(value) || value == unsent {
			continue
		}
		if row[i] == nil || *row[i] != *value && *row[i] != mirrordb.Unsent {
			return true
		}
	}
	return false
}
