package console

import (
	"slices"

	"tidelta/internal/inspect/explain"
	"tidelta/internal/telemetry/history"
)

// answer is the one-word answer to "is my change live?".
type answer string

const (
	live    answer = "live"    // searches find what the database holds
	hidden  answer = "hidden"  // the index is right, and the database hides the entry
	waiting answer = "waiting" // a change is on its way
	stuck   answer = "stuck"   // it will not arrive until somebody acts
	unknown answer = "unknown" // a server could not tell
	quiet   answer = "quiet"   // nothing is on its way, and no documents were compared
)

type verdict struct {
	State    answer   `json:"state"`
	Headline string   `json:"headline"`
	Because  []string `json:"because"`
}

// judgeEntry sums up an explanation.
func judgeEntry(report explain.Report, entry explain.CatalogEntry) verdict {
	reasons := slices.Concat(report.Reasons, entry.Reasons)
	var unread, differs, searchable bool
	for _, store := range entry.Stores {
		reasons = append(reasons, store.Reasons...)
		for _, d := range store.Documents {
			reasons = append(reasons, d.Reasons...)
			unread, differs, searchable = unread || !d.Compared, differs || d.Problem != "", searchable || d.Searchable
		}
	}
	// In a busy shop something near the entry is always waiting. That matters only if it may
	// differ, and has no change of its own to blame.
	if !differs && !unread || slices.ContainsFunc(reasons, func(r explain.Reason) bool { return r.Code == explain.Waiting && !r.Indirect }) {
		reasons = slices.DeleteFunc(reasons, func(r explain.Reason) bool { return r.Indirect })
	}
	texts := func(codes ...explain.Code) []string {
		texts := []string{}
		for _, r := range reasons {
			if slices.Contains(codes, r.Code) && !slices.Contains(texts, r.Text) {
				texts = append(texts, r.Text)
			}
		}
		return texts
	}
	has := func(codes ...explain.Code) bool { return len(texts(codes...)) > 0 }
	because := func(codes ...explain.Code) []string { return append(texts(codes...), report.Warnings...) }

	switch {
	case has(explain.DeadLettered, explain.Unbuildable):
		return verdict{stuck, "Its documents could not be written", because(explain.DeadLettered, explain.Unbuildable, explain.Paused)}
	case has(explain.Paused) && (differs || has(explain.Waiting)):
		return verdict{stuck, "A change is held back by the pause", because(explain.Waiting, explain.Paused)}
	case has(explain.Waiting):
		return verdict{waiting, "A change is on its way", because(explain.Waiting)}
	case has(explain.AliasElsewhere):
		return verdict{stuck, "Searches go to another index", because(explain.AliasElsewhere)}
	case has(explain.NoIndex), differs && has(explain.RebuildOwed):
		return verdict{waiting, "It awaits a rebuild", because(explain.NoIndex, explain.RebuildOwed)}
	case differs && len(report.Warnings) > 0:
		return verdict{unknown, "The index differs from the database", because()}
	case differs:
		return verdict{stuck, "The index differs from the database, and no change is waiting", []string{
			"the change may not have been reported: `tidelta reindex` with its part number sends it now"}}
	case unread:
		return verdict{unknown, "The index could not be read", because()}
	case !searchable:
		return verdict{hidden, "The index is up to date, and searches do not show it",
			because(explain.MarkedForDelete, explain.OffStorePath, explain.NoViews, explain.NoCategory, explain.Unpublished)}
	}
	return verdict{live, "Searches find what the database holds", because()}
}

// judgeTrail is for what explain does not cover: a category, or an entry that is gone.
func judgeTrail(trail history.Trail) verdict {
	if len(trail.Pending) > 0 {
		return verdict{waiting, "A change may not have arrived", trail.Pending}
	}
	return verdict{quiet, "No change is waiting", []string{}}
}
