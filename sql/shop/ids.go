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

// The sorted method returns the ids in ascending order, so that a query for them reads neighbouring index pages together.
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

// ofKind renders the query template `name` for one kind of id. It inserts the subquery "<kind>/all", which lists the id and
// name of every row of that kind, even rows that are hidden or marked for delete.
func ofKind(name string, kind event.Kind) sql.Query {
	return Queries.Render(name, query(string(kind)+"/all").Text)
}

// SourceIDs returns up to limit ids of one kind that are greater than `after`, in order. It includes ids that search hides.
func SourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, after int64, limit int) ([]int64, error) {
	return lookUpIDs(ctx, s, ofKind("shared/ids", kind), after, limit)
}

// ExistingSourceIDs returns those of the given ids that exist in the database, sorted.
func ExistingSourceIDs(ctx context.Context, s *sql.Snapshot, kind event.Kind, ids []int64) ([]int64, error) {
	return lookUpIDs(ctx, s, ofKind("shared/existing", kind), ids)
}

func lookUpIDs(ctx context.Context, s *sql.Snapshot, q sql.Query, args ...any) (ids []int64, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) { sql.CollectValues(r, &ids, q, args...) })
	return ids, err
}

// lookUpInTurn runs groups of queries one after another, in a round trip each, so that a group can use the earlier results.
func lookUpInTurn(ctx context.Context, s *sql.Snapshot, steps ...func(*sql.Reads)) error {
	for _, step := range steps {
		if err := s.LookUp(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// Named is an id and its name, which is a part number or an identifier. Name is empty if the row has been deleted.
type Named struct {
	ID   int64
	Name string
}

// Names returns the name of each id, sorted by id.
func Names(ctx context.Context, from sql.Reader, kind event.Kind, ids []int64) ([]Named, error) {
	return sql.Rows[Named](ctx, from, ofKind("shared/names", kind), ids)
}

// Tally counts a store's documents of one kind, and the database ids that those documents are built from.
type Tally struct{ Documents, Sources int64 }

func tally(ctx context.Context, s *sql.Snapshot, name string, args ...any) (Tally, error) {
	var rows []Tally
	if err := s.Scan(ctx, func(r *sql.Reads) { collect(r, &rows, name, args...) }); err != nil {
		return Tally{}, err
	}
	return rows[0], nil
}
