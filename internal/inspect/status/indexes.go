package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/words"
	"tidelta/sql"
	"tidelta/sql/state"
)

// Missing is the state of a required alias that points at no index.
const Missing state.TargetState = "missing"

const countsAtOnce = 8 // enough parallel _count requests to count hundreds of indexes within askTimeout

// Index is an index that tidelta writes to, or an alias whose index is missing.
type Index struct {
	Alias     string            `json:"alias"`
	Name      string            `json:"name"`
	State     state.TargetState `json:"state"`
	Documents *int64            `json:"documents,omitempty"` // set only for a serving index that the engine counted
	Stale     string            `json:"stale,omitempty"`     // why the index needs a rebuild

	store int64
}

// Store is a store that tidelta indexes, whether or not its indexes exist yet.
type Store struct {
	ID         int64  `json:"id,string"`
	Identifier string `json:"identifier"`
}

func (p Pipeline) readIndexes(ctx context.Context, r *Report) error {
	return p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		targets, err := state.Targets(ctx, snap)
		if err != nil {
			return err
		}
		r.Stores = []Store{}
		served := map[state.AliasKey]bool{}
		for _, t := range targets {
			index := Index{Alias: t.Alias(p.Env), Name: t.Name, State: t.State, store: t.Store}
			if t.State == state.Serving {
				index.Stale = t.StaleReason
				served[t.AliasKey] = true
			}
			r.Indexes = append(r.Indexes, index)
		}
		stores, err := index.RecordedStores(ctx, snap, targets)
		if sql.IsQueryError(err) {
			r.Problems = append(r.Problems, "the stores cannot be read: "+err.Error())
			err = nil
		}
		for _, store := range stores {
			r.Stores = append(r.Stores, Store{store.ID, store.Identifier})
			for _, kind := range index.Kinds() {
				if key := index.KeyOf(kind, store.ID); !served[key] {
					r.Indexes = append(r.Indexes, Index{Alias: key.Alias(p.Env), State: Missing, store: key.Store})
					served[key] = true
				}
			}
		}
		slices.SortStableFunc(r.Indexes, func(a, b Index) int { return cmp.Compare(a.Alias, b.Alias) })
		return err
	})
}

// askEngine adds what only the engine knows: document counts, missing aliases, and contracts with a problem.
func (p Pipeline) askEngine(ctx context.Context, r *Report) error {
	aliased, err := p.Engine.Aliases(ctx, p.Env)
	if err != nil {
		return err
	}
	// If an alias points at any index, even another indexer's, it is not missing.
	r.Indexes = slices.DeleteFunc(r.Indexes, func(index Index) bool { return index.State == Missing && len(aliased[index.Alias]) > 0 })
	var counting errgroup.Group
	counting.SetLimit(countsAtOnce)
	for i := range r.Indexes {
		index := &r.Indexes[i]
		if index.State != state.Serving {
			continue
		}
		if len(aliased[index.Alias]) == 0 {
			index.State = Missing
			continue
		}
		counting.Go(func() error {
			switch count, err := p.Engine.Count(ctx, index.Name); {
			case err == nil:
				index.Documents = &count
			case !search.IsMissing(err): // ignore a missing index: a rebuild has just replaced it
				return err
			}
			return nil
		})
	}
	if err := counting.Wait(); err != nil {
		return err
	}
	return p.readContracts(ctx, r)
}

func (r Report) indexProblem(unfinishedRuns []state.Run) string {
	const named = 3
	var aliases []string
	var uncovered []int64 // stores with a missing index and no queued or running rebuild
	for _, index := range r.Indexes {
		if index.State == Missing {
			aliases = append(aliases, index.Alias)
			if !slices.ContainsFunc(unfinishedRuns, func(run state.Run) bool { return run.Rebuilds(index.store) }) {
				uncovered = append(uncovered, index.store)
			}
		}
	}
	// A failed automatic rebuild must be repeated if it is the newest run (Runs[0]), if an index is stale, or if an index is
	// missing and no run is rebuilding it.
	failed := slices.IndexFunc(r.Runs, func(run state.Run) bool { return run.IsNeeded() && run.Failure != "" })
	owed := failed == 0 || failed > 0 && (len(uncovered) > 0 || slices.ContainsFunc(r.Indexes, func(index Index) bool { return index.Stale != "" }))
	// Do not list missing indexes while the mirror is not ready. The mirror is the cause, and is reported separately.
	if len(aliases) == 0 || r.Mirror != nil && !r.Mirror.Ready {
		if owed {
			return describeOwedRebuild(r.Runs[failed])
		}
		return ""
	}

	problem := "searches fail, because no index is behind " + words.FirstFew(aliases, named)
	if len(aliases) > named {
		problem += " aliases"
	}
	uncovered = slices.Compact(uncovered)
	switch {
	case owed:
		return problem + ": " + describeOwedRebuild(r.Runs[failed])
	case len(uncovered) == 0:
		return problem + ": a rebuild is under way"
	case len(uncovered) == 1 && uncovered[0] != 0:
		return problem + fmt.Sprintf(": run `tidelta rebuild --store %d`", uncovered[0])
	}
	return problem + ": run `tidelta rebuild`"
}

func describeOwedRebuild(run state.Run) string {
	return fmt.Sprintf("a rebuild is owed (%s), and did not finish: %s; %s", run.Reason, run.Failure, cmp.Or(run.Advice(), "run `"+run.Command()+"`"))
}
