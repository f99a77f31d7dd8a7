package sql

import (
	"context"
	"time"
)

// Relation leads from changed ids to ids that depend on them, by today's links and yesterday's.
type Relation string

const (
	RelativesOfEntries   Relation = "relatives_of_entries"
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

// Follow is a question for Snapshot.Follow, and its answer.
type Follow struct {
	Relation Relation
	From     []int64
	// OldestClaim is that of the changes. Only UnreadAssetsOfEntries needs it.
	OldestClaim time.Time
	// Reached names each dependent once, under the first of From that leads to it.
	Reached []Reach
}

// Follow answers the questions in one round trip.
func (s *Snapshot) Follow(ctx context.Context, questions ...*Follow) error {
	return s.lookUp(ctx, func(r *reads) {
		for _, question := range questions {
			args := []any{question.From}
			if question.Relation == UnreadAssetsOfEntries {
				args = append(args, question.OldestClaim)
			}
			if len(question.From) > 0 {
				collect(r, &question.Reached, "dependents/"+string(question.Relation), args...)
			}
		}
	})
}
