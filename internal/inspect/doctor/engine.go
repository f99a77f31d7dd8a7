package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

// oldestEngines has the first version of each that tidelta is written for.
var oldestEngines = map[string][]int{"elasticsearch": {8, 0}, "opensearch": {2, 12}}

func (d Doctor) examineEngine(ctx context.Context, n *notes) {
	version, err := d.Engine.Version(ctx)
	if err != nil {
		n.add(Blocks, err.Error(), "start the engine, or correct its address or credentials")
		return
	}
	var name string
	var major, minor int
	if _, err := fmt.Sscanf(version, "%s %d.%d", &name, &major, &minor); err != nil || slices.Compare([]int{major, minor}, oldestEngines[name]) < 0 {
		n.add(Blocks, fmt.Sprintf("%q is not a supported engine", version), "use Elasticsearch 8 or later, or OpenSearch 2.12 or later")
		return
	}
	n.ok("%s", version)
	if err := d.checkAliases(ctx, n); err != nil {
		n.add(Blocks, err.Error(), fmt.Sprintf("let the user monitor the cluster, and manage, read and write the indexes tidelta.%s.* and %[1]s.*", d.Env))
	}
	for _, kind := range index.Kinds() {
		override, given := d.Indexes.Overrides[kind]
		if !given {
			continue
		}
		if err := d.Engine.TryOverride(ctx, index.Of(kind).Definition(), override); search.IsBadRequest(err) {
			n.add(Blocks, err.Error(), "correct the file")
		} else if err != nil {
			n.add(Warning, fmt.Sprintf("%s could not be tried: %v", override.File, err), "a build will try it, and `tidelta wait` will say if it is refused")
		}
	}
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
	isForeign := func(index string) bool { return !strings.HasPrefix(index, rebuild.IndexPrefix(d.Env)) }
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
	installation, err := state.ReadInstallation(ctx, d.DB, d.Env)
	if err == nil || errors.Is(err, sql.ErrNotInstalled) { // any other error is a finding on the database
		if err := rebuild.CheckOwner(ctx, d.Engine, d.Env, installation.ID); retry.IsFatal(err) {
			n.add(Blocks, err.Error(), "give each database a TIDELTA_ENV of its own")
		}
	}
	return nil
}
