package shop

import (
	"context"

	"tidelta/sql"
	"tidelta/transforms"
)

// ReadSynonyms reads search term associations and their terms.
func ReadSynonyms(ctx context.Context, s *sql.Snapshot, ids []int64) (rows transforms.SynonymRows, err error) {
	err = s.LookUp(ctx, func(r *sql.Reads) {
		collect(r, &rows.Associations, "synonym/associations", ids)
		collect(r, &rows.Terms, "synonym/terms", ids)
	})
	return rows, err
}

// TallySynonyms counts a store's search term associations, in all its languages.
func TallySynonyms(ctx context.Context, s *sql.Snapshot, store transforms.Store) (Tally, error) {
	return tally(ctx, s, "synonym/count", store.Path, languagesOf(store))
}
