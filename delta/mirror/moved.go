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

// spareMovedRows returns a table's changes without the deletes of rows that an insert has already replaced.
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
		// An update of a moved row is recorded too, since that row's own delete would have the updated values.
		case change.inserted && taken[change.key] && change.transaction != "", shared && !change.Gone:
			a.arrivals[name] = mirrordb.Arrival{Transaction: change.transaction, Values: slices.Clone(change.Values)}
		case change.Gone && shared:
			delete(a.arrivals, name)
			if change.isNotAbout(arrival.Values) {
				continue
			}
			// The delete fits both rows, so the connector is asked for the key. Meanwhile the delete is taken to be about
			// the replaced row, unless that row may have been a stale leftover which the source did not have.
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

// insertsThatMayBeMoves returns only the inserts that go with a delete, so that loading new rows costs no reads.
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

// followsDelete reports whether the next change may come straight after a delete in its table, as the insert of a move does.
func (a *applier) followsDelete(table *mirrordb.Table, continues bool) bool {
	if len(a.steps) == 0 {
		return continues
	}
	last := a.steps[len(a.steps)-1].change
	return last != nil && last.Gone && last.table == table
}

// forgetArrivalsBefore drops the arrivals of earlier transactions. They replaced stale rows, for which no delete will come.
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
