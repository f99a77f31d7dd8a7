package mirror

import (
	"context"
	"maps"
	"slices"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql/mirrordb"
)

// Db2 and Oracle check a key only at the end of a statement, so one UPDATE can move a row onto a key that another
// row has yet to leave. Debezium sends each move as a delete and an insert. Two rows that swap the keys A and B come as
//
//	delete A, insert B, delete B, insert A
//
// The mirror holds one row for a key, so "insert B" replaces the row that "delete B" is about. That delete must be dropped.

// spareMovedRows returns a table's changes without the deletes of rows that an insert has already replaced.
func (a *applier) spareMovedRows(ctx context.Context, table *mirrordb.Table, changes []*rowChange) ([]*rowChange, error) {
	suspects := insertsThatMayBeMoves(changes)
	if len(suspects) == 0 && len(a.arrivals) == 0 && !slices.ContainsFunc(changes, func(c *rowChange) bool { return c.resent }) {
		return changes, nil
	}
	taken, err := a.takenKeys(ctx, table, suspects)
	if err != nil {
		return nil, err
	}
	kept := make([]*rowChange, 0, len(changes))
	for _, change := range changes {
		name := table.Name + " " + change.keyText()
		arrival, shared := a.arrivals[name]
		shared = shared && arrival.Transaction == change.transaction
		switch {
		// An update of a row that has arrived changes what its own delete would say of it.
		case change.inserted && taken[change.key] && change.transaction != "", shared && !change.Gone:
			a.arrivals[name] = mirrordb.Arrival{Transaction: change.transaction, Values: slices.Clone(change.Values)}
		case change.Gone && shared:
			delete(a.arrivals, name)
			if change.isNotAbout(arrival.Values) {
				continue
			}
			// The values do not say which row is meant, so the connector is asked for the key. Until it answers, we take
			// the delete to be about the replaced row, unless that may have been a leftover which the source did not have.
			if !change.resent && !change.doubtful && !change.mode.Note {
				a.writer.Want(table, []mirrordb.Change{change.Change})
				continue
			}
			change.wanted = true
		case change.Gone && change.resent: // it may have been dropped the first time
			change.wanted = true
		}
		taken[change.key], kept = !change.Gone, append(kept, change)
	}
	return kept, nil
}

// insertsThatMayBeMoves leaves out the others, so that a load of new rows costs no reads.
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

// takenKeys says of each insert's key whether the database has a row there.
func (a *applier) takenKeys(ctx context.Context, table *mirrordb.Table, inserts []*rowChange) (map[string]bool, error) {
	taken := make(map[string]bool, len(inserts))
	if len(inserts) == 0 {
		return taken, nil
	}
	asked := make([]mirrordb.Change, len(inserts))
	for i, insert := range inserts {
		asked[i] = insert.Change
	}
	stored, err := a.writer.Stored(ctx, table, asked)
	for i, row := range stored {
		taken[inserts[i].key] = row != nil
	}
	return taken, refused(err)
}

// followsDelete reports whether the next change may come straight after a delete in its table, as the insert of a move does.
func (a *applier) followsDelete(table *mirrordb.Table, continues bool) bool {
	if len(a.steps) == 0 {
		return continues
	}
	last := a.steps[len(a.steps)-1].change
	return last != nil && last.Gone && last.table == table
}

// forgetArrivalsBefore drops those of earlier transactions, whose replaced rows were leftovers that no delete will name.
func (a *applier) forgetArrivalsBefore(transaction string) {
	maps.DeleteFunc(a.arrivals, func(_ string, arrival mirrordb.Arrival) bool { return arrival.Transaction != transaction })
}

// isNotAbout reports whether a delete describes some other row than one with these values. A blank says nothing, since
// PostgreSQL sends blanks for the columns that it did not log.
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

// canShareKeys reports whether two rows of a source can have one key for a moment. MySQL checks each row at once.
func canShareKeys(source debezium.Source) bool { return source.Connector != debezium.MySQL }
