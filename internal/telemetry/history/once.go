package history

import (
	"slices"

	"tidelta/sql/state"
)

// reportsPerChange is how many history rows to read for each change that is shown. One change can have several history rows,
// because a delta row, capture and the sweep may all report it.
const reportsPerChange = 5

// Changed returns the history row without the ids that did not really change. Some causes, such as the sweep, only suspect a
// change. For those, an id counts as changed only if its documents were written.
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

// mergeReports removes duplicate reports of the same change from the history rows, which must be sorted newest first. It returns
// at most limit rows, each with at least one wanted id. Duplicates cannot be removed when the history is written, because
// different instances may handle them.
func mergeReports(rows []state.HistoryRow, limit int, wanted func(id int64) bool) []state.HistoryRow {
	for i := range rows {
		rows[i] = Changed(rows[i]) // rows stored by an older version of tidelta also list unchanged ids
	}
	for i := range rows {
		for j := i + 1; j < len(rows) && !rows[j].EndedAt.Before(rows[i].BeganAt); j++ {
			mergePair(&rows[i], &rows[j], wanted)
		}
	}
	rows = slices.DeleteFunc(rows, func(row state.HistoryRow) bool { return !slices.ContainsFunc(row.IDs, wanted) })
	return rows[:min(limit, len(rows))]
}

// mergePair removes an id from one of two history rows if both rows describe the same change to that id. They do so if they come
// from the same consumer round, or if their causes differ and the later row records no document write for the id.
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
	// If the earlier row wrote an id's documents, count that as a write by the later row, which is the row that we keep.
	later.Unwritten = except(later.Unwritten, except(shared, earlier.Unwritten))
	*earlier = without(*earlier, shared)
}

// prefersLater reports whether to keep the later of two history rows that describe the same change. In order, it prefers:
//   - a change that the shop reported, over one that the sweep found
//   - the earlier consumer round, since that round wrote the documents
//   - an id that changed itself, over an id that was indexed as a dependent
//   - a report by a delta row, over a report by a trigger
//   - the older change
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
