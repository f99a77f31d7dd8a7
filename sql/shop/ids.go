package shop

import (
	"context"
	"slices"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/transforms"
)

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

// languagesOf lists all in which the stores may look for a description.
func languagesOf(stores []transforms.Store) []int64 {
	set := idSet{}
	for _, store := range stores {
		for _, view := range store.Views(true) {
			set.add(view.Tried()...)
		}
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

// ofKind renders a query around the subquery "<kind>/all", which lists the id and the name of everything
// of that kind in the database, live or not.
func ofKind(name string, kind event.Kind) sql.Query {
	return Queries.Render(name, query(string(kind)+"/all").Text)
}

// SourceIDs returns the first ids of a kind above after.
func SourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, after int64, limit int) (ids []int64, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.CollectValues(r, &ids, ofKind("shared/ids", kind), after, limit) })
	return ids, err
}

// ExistingSourceIDs returns those of ids that SourceIDs would list, in order.
func ExistingSourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, ids []int64) (existing []int64, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.CollectValues(r, &existing, ofKind("shared/existing", kind), ids) })
	return existing, err
}

// Named is an id and its part number or identifier, which is empty if the row is gone.
type Named struct {
	ID   int64
	Name string
}

// Names names each of some ids of a kind, in order.
func Names(ctx context.Context, from sql.Reader, kind event.Kind, ids []int64) ([]Named, error) {
	return sql.Rows[Named](ctx, from, ofKind("shared/names", kind), ids)
}

// Tally counts what a store has of a kind in any one language.
type Tally struct{ Documents, Sources int64 }

func tally(ctx context.Context, s *sql.Snapshot, name string, args ...any) (Tally, error) {
	var rows []Tally
	if err := s.Scan(ctx, func(r *sql.Reads) { sql.Collect(r, &rows, query(name), args...) }); err != nil {
		return Tally{}, err
	}
	return rows[0], nil
}
