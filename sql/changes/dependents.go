package changes

import (
	"context"
	"slices"
	"time"

	"tidelta/sql"
)

// Relation leads from changed ids to ids that depend on them, by today's links and yesterday's. It names
// a query of dependents.sql, or one of another file in full.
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

// Question is one for Follow, and its answer.
type Question struct {
	Relation Relation
	From     []int64
	// OldestClaim is that of the changes. Only UnreadAssetsOfEntries needs it.
	OldestClaim time.Time
	// Scans is set if the relation reads tables that may have no index to look rows up by.
	Scans bool
	// Reached names each dependent once, under the first of From that leads to it.
	Reached []Reach
}

// Follow answers the questions in one round trip.
func Follow(ctx context.Context, s *sql.Snapshot, questions ...*Question) error {
	return s.LookUp(ctx, func(r *sql.Reads) {
		scanning := slices.DeleteFunc(slices.Clone(questions), func(q *Question) bool { return !q.Scans })
		lookingUp := slices.DeleteFunc(slices.Clone(questions), func(q *Question) bool { return q.Scans })
		for i, question := range append(lookingUp, scanning...) {
			if i == len(lookingUp) {
				r.PlanFreely()
			}
			args := []any{question.From}
			if question.Relation == UnreadAssetsOfEntries {
				args = append(args, question.OldestClaim)
			}
			if len(question.From) > 0 {
				sql.Collect(r, &question.Reached, queryIn("dependents", string(question.Relation)), args...)
			}
		}
	})
}
