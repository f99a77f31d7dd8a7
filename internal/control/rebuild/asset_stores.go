package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/transforms"
)

// AssetAliases are another indexer's aliases for an asset store. tidelta indexes each store that
// sells, and no asset store, so it has nothing to put behind them.
type AssetAliases struct {
	Aliases []string
	Instead string // one of ours, as an example
}

func (a *AssetAliases) Error() string { return a.Problem() + ": " + a.Advice() }

// Problem says what is wrong.
func (a *AssetAliases) Problem() string {
	return fmt.Sprintf("another indexer holds aliases of an asset store, which --take-over cannot take, so they go stale when it stops (%s)",
		strings.Join(a.Aliases, ", "))
}

// Advice says what to do.
func (a *AssetAliases) Advice() string {
	return fmt.Sprintf("point the storefront at `tidelta query` or at each store's own aliases, such as %s, and then remove those", a.Instead)
}

// FindAssetAliases returns nil if there are none. holders lists the indexes behind each alias of the env.
func FindAssetAliases(ctx context.Context, db *sql.DB, builder *index.Builder, env string, holders map[string][]string) (*AssetAliases, error) {
	var stores []transforms.Store
	err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		stores, err = builder.Stores(ctx, snap)
		return err
	})
	return assetAliases(env, stores, holders), err
}

func assetAliases(env string, stores []transforms.Store, holders map[string][]string) *AssetAliases {
	var found AssetAliases
	for alias, indexes := range holders {
		var owner int64
		if _, err := fmt.Sscanf(strings.TrimPrefix(alias, env), ".%d.", &owner); err != nil || owner == 0 || strings.HasPrefix(indexes[0], search.IndexPrefix(env)) {
			continue
		}
		user := slices.IndexFunc(stores, func(s transforms.Store) bool { return slices.Contains(s.Path, owner) })
		if user >= 0 && !slices.ContainsFunc(stores, func(s transforms.Store) bool { return s.ID == owner }) {
			found.Aliases, found.Instead = append(found.Aliases, alias), index.KeyOf(index.Product, stores[user].ID).Alias(env)
		}
	}
	if slices.Sort(found.Aliases); len(found.Aliases) == 0 {
		return nil
	}
	return &found
}
