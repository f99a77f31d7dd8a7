package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// Relation names a query that finds dependents, through both the shop's current relationships and those kept in tidelta.link.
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

// Reach lists the dependents of one changed id.
type Reach struct {
	From int64
	IDs  []int64
}

// Question is a request to find the dependents of some ids. Relation names the query to run, and From lists the ids.
type Question struct {
	Relation Relation
	From     []int64
	// FirstTakenAt is the earliest time at which the poller picked up a change to these ids. Only UnreadAssetsOfEntries uses it.
	FirstTakenAt time.Time
	// Scans is set if the query may have to scan whole tables, for lack of a database index.
	Scans bool
	// Reached is the answer, set by the Follow function. It lists each dependent once, under the first id that leads to it.
	Reached []Reach
}

// Follow fills in the Reached field of every question, in one round trip.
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
