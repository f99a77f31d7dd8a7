package shop

import (
	"context"
	"maps"
	"slices"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/transforms"
)

type idSet map[int64]bool

func newIDSet(ids []int64) idSet {
	set := make(idSet, len(ids))
	set.add(ids...)
	return set
}

func (set idSet) add(ids ...int64) {
	for _, id := range ids {
		set[id] = true
	}
}

// sorted lists the ids in order, so that the database reads neighbouring index pages together.
func (set idSet) sorted() []int64 {
	ids := slices.AppendSeq(make([]int64, 0, len(set)), maps.Keys(set))
	slices.Sort(ids)
	return ids
}

func idsOf[T any](rows []T, column func(T) int64) []int64 {
	set := idSet{}
	for _, row := range rows {
		set.add(column(row))
	}
	return set.sorted()
}

// languagesOf lists the stores' languages and their fallback languages.
func languagesOf(stores ...transforms.Store) []int64 {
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

func storeIDs(stores []transforms.Store) []int64 {
	return idsOf(stores, func(s transforms.Store) int64 { return s.ID })
}

func childrenOf(links []transforms.LinkRow) []int64 {
	return idsOf(links, func(r transforms.LinkRow) int64 { return r.Child })
}

func catalogsOf(store transforms.Store) []int64 {
	return idsOf(store.Catalogs, func(c transforms.Catalog) int64 { return c.ID })
}

// ofKind renders a query around the subquery "<kind>/all", which lists every id of the kind with its name, live or not.
func ofKind(name string, kind event.Kind) sql.Query {
	return Queries.Render(name, query(string(kind)+"/all").Text)
}

// SourceIDs returns the next page of a kind's ids, live or not, in order.
func SourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, after int64, limit int) ([]int64, error) {
	return lookUpIDs(ctx, s, ofKind("shared/ids", kind), after, limit)
}

// ExistingSourceIDs keeps the ids that exist in the database, in order.
func ExistingSourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, ids []int64) ([]int64, error) {
	return lookUpIDs(ctx, s, ofKind("shared/existing", kind), ids)
}

func lookUpIDs(ctx context.Context, s *sql.Snapshot, q sql.Query, args ...any) (ids []int64, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.CollectValues(r, &ids, q, args...) })
	return ids, err
}

// lookUpInTurn makes one round trip for each step, so that a step can use the rows of the steps before it.
func lookUpInTurn(ctx context.Context, s *sql.Snapshot, steps ...func(*sql.Reads)) error {
	for _, step := range steps {
		if err := s.LookUp(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// Named is an id and its part number or identifier, which is empty if the row is gone.
type Named struct {
	ID   int64
	Name string
}

// Names returns the name of each id, sorted by id.
func Names(ctx context.Context, from sql.Reader, kind event.Kind, ids []int64) ([]Named, error) {
	return sql.Rows[Named](ctx, from, ofKind("shared/names", kind), ids)
}

// Tally is the number of a store's documents of one kind, and of the ids that they are built from.
type Tally struct{ Documents, Sources int64 }

func tally(ctx context.Context, s *sql.Snapshot, name string, args ...any) (Tally, error) {
	var rows []Tally
	if err := s.Scan(ctx, func(r *sql.Reads) { collect(r, &rows, name, args...) }); err != nil {
		return Tally{}, err
	}
	return rows[0], nil
}
