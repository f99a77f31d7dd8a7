package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Synonym has a document for each search term association, in its own language.
const Synonym event.Kind = "synonym"

var synonymType = Type{
	Kind: Synonym, Format: 1,
	scope: perLanguage, read: readSynonyms, tally: shop.TallySynonyms, talliesAllLanguages: true,
	Stages: []Stage{{"STA Stage 1", "STA", []string{"synonym/"}}},
}

func readSynonyms(ctx context.Context, snap *sql.Snapshot, _ []transforms.Store, ids []int64, _ Options) (func(*writer) error, error) {
	rows, err := shop.ReadSynonyms(ctx, snap, ids)
	if err != nil {
		return nil, err
	}
	synonyms := transforms.NewSynonyms(rows)
	return func(w *writer) error { return emitPerLanguage(w, ids, synonyms.Document) }, nil
}
