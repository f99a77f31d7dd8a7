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

// AssetAliases are aliases that another indexer keeps for Commerce asset stores, which only supply catalog data to
// other stores. tidelta does not index asset stores, so it cannot take these aliases over.
type AssetAliases struct {
	Aliases []string
	Instead string // an alias of ours that the storefront could use instead
}

func (a *AssetAliases) Error() string { return a.Problem() + ": " + a.Advice() }

// Problem says what is wrong with the aliases.
func (a *AssetAliases) Problem() string {
	return fmt.Sprintf("another indexer holds aliases of an asset store, which --take-over cannot take, so they go stale when it stops (%s)",
		strings.Join(a.Aliases, ", "))
}

// Advice tells the operator which aliases or API the storefront should use.
func (a *AssetAliases) Advice() string {
	return fmt.Sprintf("point the storefront at `tidelta query` or at each store's own aliases, such as %s, and then remove those", a.Instead)
}

// FindAssetAliases returns the aliases that another indexer keeps for asset stores, or nil if there are none.
// The `aliases` argument maps each alias in the env to its indexes.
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
