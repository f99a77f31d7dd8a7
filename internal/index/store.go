package index

import (
	"context"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Store is the index type that has a document for each store and language.
const Store event.Kind = "store"

var storeType = Type{
	Kind: Store, Format: 2, Shared: true,
	scope: storeItself, read: readStores, tally: tallyStore,
	Stages: []Stage{{"Store Stage 1", "Store Document", []string{"store/"}}},
}

func readStores(_ context.Context, _ request) (writeFunc, error) {
	return writePerLanguage(func(v transforms.View, _ int64) *transforms.StoreDocument { return transforms.NewStoreDocument(v) }), nil
}

func tallyStore(context.Context, *sql.Snapshot, transforms.Store) (shop.Tally, error) {
	return shop.Tally{Documents: 1, Sources: 1}, nil
}
