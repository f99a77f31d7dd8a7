package history

import (
	"slices"

	"tidelta/sql/state"
)

// reportsPerChange is how many rows are read for each change that is shown: a change may be reported by a
// delta row, and by capture or the sweep for each of a few tables.
const reportsPerChange = 5

// Changed returns the row with only the ids that really changed. A cause that merely looks for changes, such as the
// sweep, has found a change only where an id was written.
func Changed(row state.HistoryRow) state.HistoryRow {
	if row.Cause.Traits().Tells {
		return row
	}
	return without(row, slices.Concat(row.Unwritten, row.Withheld, row.Failed))
}

func without(row state.HistoryRow, ids []int64) state.HistoryRow {
	for _, list := range []*[]int64{&row.IDs, &row.Unwritten, &row.Withheld, &row.Failed} {
		*list = except(*list, ids)
	}
	return row
}

func except(ids, others []int64) []int64 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return slices.Contains(others, id) })
}

// mergeReports returns at most limit rows, in which each change of a wanted id appears only once. The rows must be newest
// first. Merging is done on reading, because different instances may handle the reports of one change.
func mergeReports(rows []state.HistoryRow, limit int, wanted func(id int64) bool) []state.HistoryRow {
	for i := range rows {
		rows[i] = Changed(rows[i]) // rows that the second release stored have all of an event's ids
	}
	for i := range rows {
		for j := i + 1; j < len(rows) && !rows[j].EndedAt.Before(rows[i].BeganAt); j++ {
			mergePair(&rows[i], &rows[j], wanted)
		}
	}
	rows = slices.DeleteFunc(rows, func(row state.HistoryRow) bool { return !slices.ContainsFunc(row.IDs, wanted) })
	return rows[:min(limit, len(rows))]
}

// mergePair removes from one of two rows each id for which both rows describe the same change. They do if they shared a
// round, or if they overlap in time, have different causes, and the later row needed no write.
func mergePair(later, earlier *state.HistoryRow, wanted func(id int64) bool) {
	sameRound := later.EndedAt.Equal(earlier.EndedAt) && later.Instance == earlier.Instance
	isRequest := later.Cause.Traits().Asked || earlier.Cause.Traits().Asked
	if later.Kind != earlier.Kind || isRequest || !sameRound && later.Cause == earlier.Cause {
		return
	}
	var shared []int64
	for _, id := range later.IDs {
		if wanted(id) && slices.Contains(earlier.IDs, id) && (sameRound || slices.Contains(later.Unwritten, id)) {
			shared = append(shared, id)
		}
	}
	if len(shared) == 0 {
		return
	}
	if !prefersLater(*later, *earlier, sameRound) {
		*later = without(*later, shared)
		return
	}
	later.Unwritten = except(later.Unwritten, except(shared, earlier.Unwritten)) // the kept row gets the credit for the earlier row's write
	*earlier = without(*earlier, shared)
}

// prefersLater says which of two rows keeps a change. A cause that reports a change beats a cause that looks for changes.
// Between rounds the earlier row wins, since it did the write. Within a round an id's own change beats a dependent's,
// then a delta row beats a trigger, and then the row that began first wins.
func prefersLater(later, earlier state.HistoryRow, sameRound bool) bool {
	a, b := later.Cause.Traits(), earlier.Cause.Traits()
	if a.Tells != b.Tells || !sameRound {
		return a.Tells && !b.Tells
	}
	if later.Dependent != earlier.Dependent {
		return earlier.Dependent
	}
	if a.FromDeltaRow != b.FromDeltaRow {
		return a.FromDeltaRow
	}
	return later.BeganAt.Before(earlier.BeganAt)
}
