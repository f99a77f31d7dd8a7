package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// Relation names a query that leads from changed ids to their dependents, by current and recorded links.
type Relation string

const (
	RelativesOfEntries   Relation = "relatives_of_entries"
	AssociatesOfEntries  Relation = "associates_of_entries"
	ComponentsOfEntries  Relation = "components_of_entries"
	CategoriesOfEntries  Relation = "categories_of_entries"
	ParentsOfCategories  Relation = "parents_of_categories"
	ChildrenOfCategories Relation = "children_of_categories"
	EntriesOfCategories  Relation = "entries_of_categories"
	CarriersOfAttributes Relation = "carriers_of_attributes"

	AssetsOfEntries       Relation = "assets_of_entries"
	UnreadAssetsOfEntries Relation = "unread_assets_of_entries"
)

// Reach is the ids that one changed id leads to.
type Reach struct {
	From int64
	IDs  []int64
}

// Question asks Follow for the ids that a relation leads to.
type Question struct {
	Relation Relation
	From     []int64
	// FirstTakenAt is when the poller took the oldest change. Only UnreadAssetsOfEntries needs it.
	FirstTakenAt time.Time
	// Scans is set if the query's tables may have no suitable index.
	Scans bool
	// Reached is the answer: each dependent once, under the first id in From that leads to it.
	Reached []Reach
}

// Follow answers the questions in one round trip.
func Follow(ctx context.Context, s *sql.Snapshot, questions ...*Question) error {
	return s.LookUp(ctx, func(r *sql.Reads) {
		collect := func(scans bool) {
			for _, q := range questions {
				args := []any{q.From}
				if q.Relation == UnreadAssetsOfEntries {
					args = append(args, q.FirstTakenAt)
				}
				if q.Scans == scans && len(q.From) > 0 {
					sql.Collect(r, &q.Reached, queryIn("dependents", string(q.Relation)), args...)
				}
			}
		}
		collect(false)
		if slices.ContainsFunc(questions, func(q *Question) bool { return q.Scans }) {
			r.PlanFreely()
			collect(true)
		}
	})
}
