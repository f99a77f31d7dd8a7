package history

import (
	"slices"

	"tidelta/sql/state"
)

// reportsPerChange is how many history rows are read for each change shown, since a delta row, capture and the sweep may
// all report one change.
const reportsPerChange = 5

// Changed returns the row with only the ids that really changed. If the cause only looks for changes, as the sweep does,
// those are the ids that were written.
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

// mergeReports drops duplicate reports of a change from rows, which are newest first, and returns at most limit rows with a
// wanted id. The writers cannot do this, since different instances may handle the duplicates.
func mergeReports(rows []state.HistoryRow, limit int, wanted func(id int64) bool) []state.HistoryRow {
	for i := range rows {
		rows[i] = Changed(rows[i]) // an earlier release stored unchanged ids too
	}
	for i := range rows {
		for j := i + 1; j < len(rows) && !rows[j].EndedAt.Before(rows[i].BeganAt); j++ {
			mergePair(&rows[i], &rows[j], wanted)
		}
	}
	rows = slices.DeleteFunc(rows, func(row state.HistoryRow) bool { return !slices.ContainsFunc(row.IDs, wanted) })
	return rows[:min(limit, len(rows))]
}

// mergePair removes an id from one of two rows if both describe the same change. That is so if the rows are from one round,
// or if their causes differ and the later row needed no write.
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
	later.Unwritten = except(later.Unwritten, except(shared, earlier.Unwritten)) // the earlier row's write counts for the later row
	*earlier = without(*earlier, shared)
}

// prefersLater says which of two duplicate rows to keep. The shop's report beats a find of the sweep. Otherwise the earlier
// round wins, since it did the write. Within a round an id's own change beats a dependent's, a delta row beats a trigger,
// and then the older change wins.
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
