package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// An overview combines what the engine and the database say about the indexes.
type overview struct {
	state.Installation
	uuids   map[string]string   // the UUID of each index, by name
	aliases map[string][]string // the indexes behind each alias
	targets []state.Target
	stores  []transforms.Store

	// stamped names the index whose _meta stores the engine's copy of the stamp, the number that reveals a database restore.
	// meta is that index's _meta. checkRestore sets both fields.
	stamped string
	meta    search.Meta
}

// readOverview reads the engine first, and then the database. An index is registered in the database before it is created, so an
// index that only the engine lists is really unused.
func (s *Supervisor) readOverview(ctx context.Context) (overview, error) {
	v, err := s.readEngineAndInstallation(ctx)
	if err == nil {
		err = v.readTargetsAndStores(ctx, s.DB, s.Builder)
	}
	return v, err
}

func (s *Supervisor) readEngineAndInstallation(ctx context.Context) (v overview, err error) {
	v.uuids, err = s.Engine.UUIDs(ctx, search.IndexPrefix(s.Env)+"*", s.Env+".*")
	if err != nil {
		return v, err
	}
	v.aliases, err = s.Engine.Aliases(ctx, s.Env)
	if err != nil {
		return v, err
	}
	cluster, err := s.Engine.Cluster(ctx)
	if err != nil {
		return v, err
	}
	v.Installation, err = state.ReadInstallation(ctx, s.DB, s.Env)
	// Fail if the engine's URL now leads to another cluster, because every index would seem to have been deleted.
	// The instance's heartbeat also detects such a switch, but only after some seconds.
	if err == nil && cluster != "" && cluster != v.EngineCluster {
		err = &search.Error{Reason: "TIDELTA_SEARCH_URL has come to lead to another cluster"}
	}
	return v, err
}

func (v *overview) readTargetsAndStores(ctx context.Context, db *sql.DB, builder *index.Builder) error {
	return db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		v.targets, err = state.Targets(ctx, snap)
		if err == nil {
			v.stores, err = builder.Stores(ctx, snap)
		}
		return err
	})
}

func (v overview) alias(key state.AliasKey) string { return key.Alias(v.Env) }

// indexName returns a unique name that ends in the installation's id, so that isOurs can recognise the index.
func (v overview) indexName(key state.AliasKey, run state.Run) string {
	moment := strings.Replace(run.RequestedAt.UTC().Format("20060102-150405.000000"), ".", "-", 1)
	return fmt.Sprintf("tidelta.%s.%s.%s", v.alias(key), moment, v.ID)
}

func (v overview) isOurs(index string) bool {
	return strings.HasPrefix(index, search.IndexPrefix(v.Env)) && strings.HasSuffix(index, "."+v.ID)
}

func (v overview) findAll(key state.AliasKey, stage state.TargetState) []state.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t state.Target) bool { return t.AliasKey != key || t.State != stage })
}

func (v overview) find(key state.AliasKey, stage state.TargetState) (state.Target, bool) {
	if found := v.findAll(key, stage); len(found) > 0 {
		return found[0], true
	}
	return state.Target{}, false
}

func (v overview) isIndexed(store int64) bool {
	return slices.ContainsFunc(v.stores, func(s transforms.Store) bool { return s.ID == store })
}

// The keys method lists the shared aliases, then those of the given stores (nil means all). It skips stores that are not indexed.
func (v overview) keys(stores []int64) (keys []state.AliasKey) {
	for _, t := range index.Types {
		if t.Shared {
			keys = append(keys, state.AliasKey{Kind: t.Kind})
		}
	}
	for _, store := range v.stores {
		for _, t := range index.Types {
			if !t.Shared && covers(stores, store.ID) {
				keys = append(keys, index.KeyOf(t.Kind, store.ID))
			}
		}
	}
	return keys
}

func covers[T comparable](chosen []T, item T) bool {
	return chosen == nil || slices.Contains(chosen, item)
}

// retired lists the serving indexes of stores that tidelta no longer indexes.
func (v overview) retired(stores []int64) []state.Target {
	return slices.DeleteFunc(slices.Clone(v.targets), func(t state.Target) bool {
		return t.State != state.Serving || t.Shared() || v.isIndexed(t.Store) || !covers(stores, t.Store)
	})
}

// occupant returns the name of an index that keeps tidelta from using the key's alias, or "". That is an index with
// the same name as the alias, or an index that someone else pointed the alias at.
func (v overview) occupant(key state.AliasKey) string {
	alias := v.alias(key)
	if _, isIndex := v.uuids[alias]; isIndex {
		return alias
	}
	_, serving := v.find(key, state.Serving)
	previous, _ := v.find(key, state.Previous)
	for _, index := range v.aliases[alias] {
		if !v.isOurs(index) || serving && index == previous.Name && len(v.aliases[alias]) == 1 {
			return index
		}
	}
	return ""
}

func (v overview) explainOccupant(key state.AliasKey) string {
	alias, occupant := v.alias(key), v.occupant(key)
	if occupant == alias {
		return fmt.Sprintf("%s is the name of an index, so it cannot be our alias: delete that index, or choose another TIDELTA_ENV", alias)
	}
	return fmt.Sprintf("the alias %s points at %s, where tidelta did not put it: `tidelta rebuild --take-over` takes it", alias, occupant)
}

// CheckOwner returns a fatal error if the env's aliases belong to another installation. `installation` is "" for a new one.
func CheckOwner(ctx context.Context, engine *search.Client, env, installation string) error {
	aliases, err := engine.Aliases(ctx, env)
	for alias, indexes := range aliases {
		if !index.IsAlias(env, alias) { // skips other aliases, such as the temporary one that `doctor` makes
			continue
		}
		for _, index := range indexes {
			if strings.HasPrefix(index, search.IndexPrefix(env)) && !strings.HasSuffix(index, "."+installation) {
				return retry.Fatal(fmt.Errorf("the alias %s is kept by tidelta for another database: check TIDELTA_DATABASE_URL and TIDELTA_ENV, or take the aliases with `tidelta run --take-over`", alias))
			}
		}
	}
	return err
}
