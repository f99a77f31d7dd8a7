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

// AssetAliases are another indexer's aliases for asset stores. tidelta indexes only stores that sell, so cannot take them over.
type AssetAliases struct {
	Aliases []string
	Instead string // one of our aliases, as an example
}

func (a *AssetAliases) Error() string { return a.Problem() + ": " + a.Advice() }

// Problem describes the aliases for a warning or for `doctor`.
func (a *AssetAliases) Problem() string {
	return fmt.Sprintf("another indexer holds aliases of an asset store, which --take-over cannot take, so they go stale when it stops (%s)",
		strings.Join(a.Aliases, ", "))
}

// Advice tells the operator what to use instead of the aliases.
func (a *AssetAliases) Advice() string {
	return fmt.Sprintf("point the storefront at `tidelta query` or at each store's own aliases, such as %s, and then remove those", a.Instead)
}

// FindAssetAliases returns the env's AssetAliases, or nil. aliases lists the indexes behind each alias.
func FindAssetAliases(ctx context.Context, db *sql.DB, builder *index.Builder, env string, aliases map[string][]string) (*AssetAliases, error) {
	var stores []transforms.Store
	err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		stores, err = builder.Stores(ctx, snap)
		return err
	})
	return assetAliases(env, stores, aliases), err
}

func assetAliases(env string, stores []transforms.Store, aliases map[string][]string) *AssetAliases {
	var found AssetAliases
	for alias, indexes := range aliases {
		var owner int64
		if _, err := fmt.Sscanf(strings.TrimPrefix(alias, env), ".%d.", &owner); err != nil || owner == 0 || strings.HasPrefix(indexes[0], search.IndexPrefix(env)) {
			continue
		}
		user := slices.IndexFunc(stores, func(s transforms.Store) bool { return slices.Contains(s.Path, owner) })
		if user >= 0 && !slices.ContainsFunc(stores, func(s transforms.Store) bool { return s.ID == owner }) {
			found.Aliases = append(found.Aliases, alias)
			found.Instead = index.KeyOf(index.Product, stores[user].ID).Alias(env)
		}
	}
	if len(found.Aliases) == 0 {
		return nil
	}
	slices.Sort(found.Aliases)
	return &found
}
