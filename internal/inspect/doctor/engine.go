package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"tidelta/internal/control/clusters"
	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// oldestEngines has the oldest supported major and minor versions.
var oldestEngines = map[string][]int{"elasticsearch": {7, 17}, "opensearch": {2, 12}}

func (e *exam) examineEngine(ctx context.Context) {
	if !e.checkNodes(ctx) || !e.checkClusters(ctx, clusters.Servers{Engine: e.Engine}) {
		return
	}
	if err := e.checkAliases(ctx); err != nil {
		e.add(Blocks, err.Error(), e.engineAdvice(err))
		return
	}
	e.tryIndexes(ctx)
}

// checkNodes tries each of the engine's URLs separately. Otherwise a wrong URL would go unnoticed until a failover.
func (e *exam) checkNodes(ctx context.Context) (usable bool) {
	var failures []string
	urls := map[string]string{} // one URL for each cluster id
	for url, node := range e.Engine.Nodes() {
		engine, err := node.Identify(ctx)
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s: %v", url, err))
			continue
		}
		var name string
		var major, minor int
		if _, err := fmt.Sscanf(engine.Version, "%s %d.%d", &name, &major, &minor); err != nil || slices.Compare([]int{major, minor}, oldestEngines[name]) < 0 {
			e.add(Blocks, fmt.Sprintf("%q is not a supported engine", engine.Version),
				"use Elasticsearch 7.17 or later, or OpenSearch 2.12 or later without the compatibility mode in which it poses as 7.10")
			return false
		}
		e.ok("%s at %s", engine.Version, url)
		urls[engine.Cluster] = url
	}
	level := Warning
	if len(urls) == 0 {
		level = Blocks
	}
	for _, failure := range failures {
		e.add(level, failure, "start the engine, or correct its address or credentials")
	}
	if len(urls) > 1 {
		e.add(Blocks, "these are different clusters: "+strings.Join(slices.Sorted(maps.Values(urls)), ", "), "list nodes of one cluster in TIDELTA_SEARCH_URL")
	}
	return len(urls) == 1
}

// tryIndexes creates and deletes a trial index for each index type that is sharded or has the shop's own settings.
func (e *exam) tryIndexes(ctx context.Context) {
	var replicas int
	for _, t := range index.Types {
		trial := search.Trial{Env: e.Env, Definition: t.Definition(), Options: e.Indexes}
		if _, overridden := e.Indexes.Overrides[t.Kind]; !overridden && !trial.Definition.Sharded {
			continue
		}
		var err error
		replicas, err = e.Engine.Try(ctx, trial)
		if err != nil {
			e.add(Blocks, err.Error(), e.engineAdvice(err))
			return
		}
	}
	e.ok("a trial index was created, written, read, aliased and deleted")
	if wanted := e.Indexes.Replicas; wanted >= 0 && replicas != wanted {
		e.add(Warning, fmt.Sprintf("the cluster enforces zone balance, so indexes get %d replicas and not %d", replicas, wanted), "unset TIDELTA_REPLICAS")
	}
}

func (e *exam) engineAdvice(err error) string {
	var failure *search.Error
	switch {
	case search.IsBadRequest(err) && len(e.Indexes.Overrides) > 0:
		return "correct the file"
	case errors.As(err, &failure) && failure.Status == http.StatusForbidden && failure.Type != "cluster_block_exception":
		return fmt.Sprintf("let the user monitor the cluster, and manage, read and write the indexes tidelta.%s.* and %[1]s.*", e.Env)
	}
	return "mend what the engine names; `tidelta run` would wait for that"
}

func (e *exam) checkAliases(ctx context.Context) error {
	aliased, err := e.Engine.Aliases(ctx, e.Env)
	if err != nil {
		return err
	}
	indexes, err := e.Engine.UUIDs(ctx, e.Env+".*")
	if err != nil {
		return err
	}
	var foreign []string
	isForeign := func(index string) bool { return !strings.HasPrefix(index, search.IndexPrefix(e.Env)) }
	for _, alias := range slices.Sorted(maps.Keys(aliased)) {
		if index.IsAlias(e.Env, alias) && slices.ContainsFunc(aliased[alias], isForeign) {
			foreign = append(foreign, alias)
		}
	}
	e.warnIfAny(foreign, "another indexer holds the aliases ", "`tidelta run` builds beside it and leaves them alone; cut over with `tidelta rebuild --take-over`")
	if len(foreign) > 0 && e.Deltas == "own" {
		e.add(Warning, "with TIDELTA_DELTAS=own that indexer will see no more changes", "set TIDELTA_DELTAS=share for as long as it runs")
	}
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		if index.IsAlias(e.Env, name) {
			e.add(Blocks, name+" is the name of an index, so it cannot be our alias", "delete that index, or choose another TIDELTA_ENV")
		}
	}
	if e.DB == nil {
		return nil
	}
	// The error is ignored here, because doctor's database checks report it.
	if left, _ := rebuild.FindAssetAliases(ctx, e.DB, e.Builder, e.Env, aliased); left != nil {
		e.add(Warning, left.Problem(), left.Advice())
	}
	installation, err := state.ReadInstallation(ctx, e.DB, e.Env)
	if err == nil || errors.Is(err, sql.ErrNotInstalled) { // doctor's database checks report any other error
		if err := rebuild.CheckOwner(ctx, e.Engine, e.Env, installation.ID); retry.IsFatal(err) {
			e.add(Blocks, err.Error(), "give each database a TIDELTA_ENV of its own")
		}
	}
	return nil
}
