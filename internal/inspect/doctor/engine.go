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

// oldestEngines has the first version of each that tidelta is written for.
var oldestEngines = map[string][]int{"elasticsearch": {7, 17}, "opensearch": {2, 12}}

func (d Doctor) examineEngine(ctx context.Context, n *notes) {
	if !d.checkNodes(ctx, n) || !d.checkClusters(ctx, n, clusters.Servers{Engine: d.Engine}) {
		return
	}
	if err := d.checkAliases(ctx, n); err != nil {
		n.add(Blocks, err.Error(), d.engineAdvice(err))
		return
	}
	d.tryIndexes(ctx, n)
}

// checkNodes asks each URL alone, since a wrong one would otherwise show only at a failover.
func (d Doctor) checkNodes(ctx context.Context, n *notes) (usable bool) {
	var failures []string
	urls := map[string]string{} // by cluster
	for url, node := range d.Engine.Nodes() {
		engine, err := node.Identify(ctx)
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s: %v", url, err))
			continue
		}
		var name string
		var major, minor int
		if _, err := fmt.Sscanf(engine.Version, "%s %d.%d", &name, &major, &minor); err != nil || slices.Compare([]int{major, minor}, oldestEngines[name]) < 0 {
			n.add(Blocks, fmt.Sprintf("%q is not a supported engine", engine.Version),
				"use Elasticsearch 7.17 or later, or OpenSearch 2.12 or later without the compatibility mode in which it poses as 7.10")
			return false
		}
		n.ok("%s at %s", engine.Version, url)
		urls[engine.Cluster] = url
	}
	level := Warning
	if len(urls) == 0 {
		level = Blocks
	}
	for _, failure := range failures {
		n.add(level, failure, "start the engine, or correct its address or credentials")
	}
	if len(urls) > 1 {
		n.add(Blocks, "these are different clusters: "+strings.Join(slices.Sorted(maps.Values(urls)), ", "), "list nodes of one cluster in TIDELTA_SEARCH_URL")
	}
	return len(urls) == 1
}

// tryIndexes tries an index of each type that has shards or settings of the shop's choosing. The
// other types would ask nothing more of the engine.
func (d Doctor) tryIndexes(ctx context.Context, n *notes) {
	var replicas int
	for _, t := range index.Types {
		trial := search.Trial{Env: d.Env, Definition: t.Definition(), Options: d.Indexes}
		if _, overridden := d.Indexes.Overrides[t.Kind]; !overridden && !trial.Definition.Sharded {
			continue
		}
		var err error
		if replicas, err = d.Engine.Try(ctx, trial); err != nil {
			n.add(Blocks, err.Error(), d.engineAdvice(err))
			return
		}
	}
	n.ok("a trial index was created, written, read, aliased and deleted")
	if wanted := d.Indexes.Replicas; wanted >= 0 && replicas != wanted {
		n.add(Warning, fmt.Sprintf("the cluster enforces zone balance, so indexes get %d replicas and not %d", replicas, wanted), "unset TIDELTA_REPLICAS")
	}
}

func (d Doctor) engineAdvice(err error) string {
	var failure *search.Error
	switch {
	case search.IsBadRequest(err) && len(d.Indexes.Overrides) > 0:
		return "correct the file"
	case errors.As(err, &failure) && failure.Status == http.StatusForbidden && failure.Type != "cluster_block_exception":
		return fmt.Sprintf("let the user monitor the cluster, and manage, read and write the indexes tidelta.%s.* and %[1]s.*", d.Env)
	}
	return "mend what the engine names; `tidelta run` would wait for that"
}

func (d Doctor) checkAliases(ctx context.Context, n *notes) error {
	holders, err := d.Engine.Aliases(ctx, d.Env)
	if err != nil {
		return err
	}
	indexes, err := d.Engine.UUIDs(ctx, d.Env+".*")
	if err != nil {
		return err
	}
	var foreign []string
	isForeign := func(index string) bool { return !strings.HasPrefix(index, search.IndexPrefix(d.Env)) }
	for _, alias := range slices.Sorted(maps.Keys(holders)) {
		if index.IsAlias(d.Env, alias) && slices.ContainsFunc(holders[alias], isForeign) {
			foreign = append(foreign, alias)
		}
	}
	if len(foreign) > 0 {
		n.add(Warning, "another indexer holds the aliases "+some(foreign, int64(len(foreign))), "`tidelta run` builds beside it and leaves them alone; cut over with `tidelta rebuild --take-over`")
	}
	if len(foreign) > 0 && d.Deltas == "own" {
		n.add(Warning, "with TIDELTA_DELTAS=own that indexer will see no more changes", "set TIDELTA_DELTAS=share for as long as it runs")
	}
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		if index.IsAlias(d.Env, name) {
			n.add(Blocks, name+" is the name of an index, so it cannot be our alias", "delete that index, or choose another TIDELTA_ENV")
		}
	}
	if d.DB == nil {
		return nil
	}
	if left, _ := rebuild.FindAssetAliases(ctx, d.DB, d.Builder, d.Env, holders); left != nil { // an error is a finding on the database
		n.add(Warning, left.Problem(), left.Advice())
	}
	installation, err := state.ReadInstallation(ctx, d.DB, d.Env)
	if err == nil || errors.Is(err, sql.ErrNotInstalled) { // any other error is a finding on the database
		if err := rebuild.CheckOwner(ctx, d.Engine, d.Env, installation.ID); retry.IsFatal(err) {
			n.add(Blocks, err.Error(), "give each database a TIDELTA_ENV of its own")
		}
	}
	return nil
}
