package sql

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/event"
	"tidelta/transforms"
)

// lookUp sends, in one round trip, queries that find a few rows by their keys.
func (s *Snapshot) lookUp(ctx context.Context, add func(*reads)) error {
	return s.planned(ctx, "shared/plan_lookups", callTimeout, add)
}

// survey sends, in one round trip, queries that go through whole tables.
func (s *Snapshot) survey(ctx context.Context, add func(*reads)) error {
	return s.planned(ctx, "shared/plan_scans", surveyTimeout, add)
}

func (s *Snapshot) planned(ctx context.Context, plan string, timeout time.Duration, add func(*reads)) error {
	r := reads{timeout: timeout}
	r.batch.Queue(query(plan))
	add(&r)
	r.batch.Queue(query("shared/plan_freely"))
	return s.run(ctx, &r)
}

// idSet gathers the ids that the next round trip asks for.
type idSet map[int64]struct{}

func newIDSet(ids []int64) idSet {
	set := make(idSet, len(ids))
	set.add(ids...)
	return set
}

func (set idSet) add(ids ...int64) {
	for _, id := range ids {
		set[id] = struct{}{}
	}
}

func (set idSet) has(id int64) bool {
	_, ok := set[id]
	return ok
}

// sorted lists the ids in the order of an index, so that neighbours share pages.
func (set idSet) sorted() []int64 {
	ids := make([]int64, 0, len(set))
	for id := range set {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

// idsOf lists one column's distinct values.
func idsOf[T any](rows []T, column func(T) int64) []int64 {
	set := idSet{}
	for _, row := range rows {
		set.add(column(row))
	}
	return set.sorted()
}

func languagesOf(stores []transforms.Store) []int64 {
	set := idSet{}
	for _, store := range stores {
		set.add(idsOf(store.Languages, func(l transforms.Language) int64 { return l.ID })...)
	}
	return set.sorted()
}

func pathsOf(stores []transforms.Store) []int64 {
	set := idSet{}
	for _, store := range stores {
		set.add(store.Path...)
	}
	return set.sorted()
}

func catalogsOf(store transforms.Store) []int64 {
	return idsOf(store.Catalogs, func(c transforms.Catalog) int64 { return c.ID })
}

// SourceIDs returns the first ids above after that the database has for a kind, live or not.
func (s *Snapshot) SourceIDs(ctx context.Context, kind event.Kind, after int64, limit int) (ids []int64, err error) {
	err = s.lookUp(ctx, func(r *reads) { collectWith(r, &ids, pgx.RowTo[int64], string(kind)+"/ids", after, limit) })
	return ids, err
}

// ExistingSourceIDs returns those of ids that SourceIDs would list, in order.
func (s *Snapshot) ExistingSourceIDs(ctx context.Context, kind event.Kind, ids []int64) (existing []int64, err error) {
	err = s.lookUp(ctx, func(r *reads) { collectWith(r, &existing, pgx.RowTo[int64], string(kind)+"/existing", ids) })
	return existing, err
}

// Tally counts what a store has of a kind in any one language.
type Tally struct{ Documents, Sources int64 }

func (s *Snapshot) tally(ctx context.Context, name string, args ...any) (Tally, error) {
	var rows []Tally
	if err := s.survey(ctx, func(r *reads) { collect(r, &rows, name, args...) }); err != nil {
		return Tally{}, err
	}
	return rows[0], nil
}
