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
// The mirror has one row for each key, so "insert B" replaces the row that "delete B" is about. That delete must be dropped.

// spareMovedRows drops each delete whose row an insert at the same key has already replaced.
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
		// Updates of a moved row are recorded too, so that its own delete can be recognised by its values.
		case change.inserted && taken[change.key] && change.transaction != "", shared && !change.Gone:
			a.arrivals[name] = mirrordb.Arrival{Transaction: change.transaction, Values: slices.Clone(change.Values)}
		case change.Gone && shared:
			delete(a.arrivals, name)
			if change.isNotAbout(arrival.Values) {
				continue
			}
			// The delete matches both the old and the new row, so the connector is asked to resend the key. Until then
			// the new row is kept, unless the old row may have been stale, with no delete of its own to come.
			if !change.resent && !change.mayBeStale && !change.mode.MarkSeen {
				a.writer.Want(table, []mirrordb.Change{change.Change})
				continue
			}
			change.wanted = true
		case change.Gone && change.resent: // this delete may have been dropped when it first came
			change.wanted = true
		}
		taken[change.key] = !change.Gone
		kept = append(kept, change)
	}
	return kept, nil
}

// insertsThatMayBeMoves returns only the inserts that come with a delete, so that a plain load needs no lookups.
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

// followsDelete reports whether the previous change may be a delete from the table, as when a row's key changes.
func (a *applier) followsDelete(table *mirrordb.Table, continues bool) bool {
	if len(a.steps) == 0 {
		return continues
	}
	last := a.steps[len(a.steps)-1].change
	return last != nil && last.Gone && last.table == table
}

// forgetArrivalsBefore forgets the moved rows of earlier transactions, whose deletes can no longer come.
func (a *applier) forgetArrivalsBefore(transaction string) {
	maps.DeleteFunc(a.arrivals, func(_ string, arrival mirrordb.Arrival) bool { return arrival.Transaction != transaction })
}

// isNotAbout reports whether the delete's old values differ from row. Blank values are ignored, since PostgreSQL
// sends blanks for the columns that it did not log.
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
