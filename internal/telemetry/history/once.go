package history

import (
	"slices"

	"tidelta/sql/state"
)

// reportsPerChange is how many rows are read for each change that is shown: a change may be reported by a
// delta row, and by capture or the sweep for each of a few tables.
const reportsPerChange = 5

// Changed leaves in a row only the ids that are changes. A cause that merely looks for changes, as the
// sweep does, has found one only where it led to a write.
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

// once returns at most limit of some rows, which are newest first, such that each change of a wanted id is in one of them.
// It is done on reading, because the reports of one change may be handled by different instances.
func once(rows []state.HistoryRow, limit int, wanted func(id int64) bool) []state.HistoryRow {
	for i := range rows {
		rows[i] = Changed(rows[i]) // earlier versions kept all the ids
	}
	for i := range rows {
		for j := i + 1; j < len(rows) && !rows[j].EndedAt.Before(rows[i].BeganAt); j++ {
			fold(&rows[i], &rows[j], wanted)
		}
	}
	rows = slices.DeleteFunc(rows, func(row state.HistoryRow) bool { return !slices.ContainsFunc(row.IDs, wanted) })
	return rows[:min(limit, len(rows))]
}

// fold takes from one of two rows each id for which they tell of the same change: they shared a round, or the
// later found the work done by an earlier one of another cause, which ended after the later began.
func fold(later, earlier *state.HistoryRow, wanted func(id int64) bool) {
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
	later.Unwritten = except(later.Unwritten, except(shared, earlier.Unwritten)) // the write was this change's
	*earlier = without(*earlier, shared)
}

// prefersLater picks a report of the shop's over a find of ours, and then the row that did the work. Within one round
// it picks a thing's own change over a dependent's, a delta row over a trigger, and then the change that waited longest.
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
