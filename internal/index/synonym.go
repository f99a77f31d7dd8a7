package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Synonym has one document per search term association in Commerce, in that association's language.
const Synonym event.Kind = "synonym"

var synonymType = Type{
	Kind: Synonym, Format: 1,
	scope: perLanguage, read: readSynonyms, tally: shop.TallySynonyms, talliesAllLanguages: true,
	Stages: []Stage{{"STA Stage 1", "STA", []string{"synonym/"}}},
}

func readSynonyms(ctx context.Context, r request) (writeFunc, error) {
	rows, err := shop.ReadSynonyms(ctx, r.snap, r.ids)
	return writePerLanguage(transforms.Synonyms(rows)), err
}
