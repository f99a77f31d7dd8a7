package rebuild

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/control/verify"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/state"
)

// A change in flight can make the engine's and the database's counts differ briefly, so they are compared up to countAttempts
// times. If they always differ, the run compares every document.
const countAttempts = 4

// The check phase prepares a run's indexes for the alias swap, and fails the run if they are not fit to serve.
func (s *Supervisor) check(ctx context.Context, run state.Run) error {
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	incoming := v.incoming(run)
	// The largest indexes take longest to count, so they go first.
	slices.SortStableFunc(incoming, func(a, b state.Target) int { return cmp.Compare(index.Of(b.Kind).Size, index.Of(a.Kind).Size) })
	// Mark the new indexes as loaded. From then on, consumers write to and refresh a new index before they write to the serving
	// index, so the swap cannot show shoppers older data. s.Settle, below, waits for the batches that began before this call.
	if err := state.SetLoaded(ctx, s.DB, run.ID); err != nil {
		return err
	}
	// These steps wait for different servers, so they run concurrently.
	var complete bool
	steps, stepping := errgroup.WithContext(ctx)
	steps.Go(func() error { return s.Settle(stepping) })
	steps.Go(func() error {
		return forEachIndex(incoming, func(t state.Target) error { return s.Engine.Finish(stepping, t.Name, s.Indexes) })
	})
	steps.Go(func() (err error) {
		complete, err = s.countsAgree(stepping, incoming)
		return err
	})
	if err := steps.Wait(); err != nil {
		return err
	}
	if !complete || run.Operation != state.Rebuild {
		summary, err := s.Run(ctx, verify.Options{Run: run.ID, Repair: true, Force: run.Force})
		if err != nil {
			return err
		}
		slog.Info("compared the incoming indexes with the database", "run", run.ID, "checked", summary.Checked, "repaired", summary.Repaired)
		if left := summary.Wrong - summary.Repaired; left > 0 && run.Operation != state.Rebuild && !run.Force {
			return refuse("%d documents of the previous indexes could not be repaired: see `tidelta dead list`, or go on with --force", left)
		}
		if err := s.checkAccepted(ctx, v, run); err != nil {
			return err
		}
	}
	err = forEachIndex(incoming, func(t state.Target) error {
		if err := s.Engine.AwaitReplicas(ctx, t.Name); err != nil {
			return err
		}
		return s.Engine.Refresh(ctx, t.Name)
	})
	if err != nil {
		return err
	}
	// The brake checks the new indexes, not the database. The indexes may have been built while the database was half loaded,
	// even if the database is complete now.
	for _, t := range incoming {
		if serving, ok := v.find(t.AliasKey, state.Serving); ok && !run.Force {
			if err := s.Brake.CheckSwap(ctx, serving, t); err != nil {
				return err
			}
		}
	}
	return s.advance(ctx, run, state.Swapping, v.takenOver(run))
}

// countsAgree reports whether each index has as many documents as the database says. The shop may be changing, so an index also
// passes if its count lies between the database's last two counts.
func (s *Supervisor) countsAgree(ctx context.Context, indexes []state.Target) (bool, error) {
	before := map[string]int64{}
	for attempt := 0; attempt < countAttempts && len(indexes) > 0; attempt++ {
		if attempt > 0 { // the first attempt skips the wait, since in a quiet shop the counts already agree
			if err := s.Settle(ctx); err != nil {
				return false, err
			}
		}
		var differing []state.Target
		var mu sync.Mutex
		err := forEachIndex(indexes, func(t state.Target) error {
			indexed, expected, err := s.count(ctx, t)
			mu.Lock()
			defer mu.Unlock()
			if attempt == 0 {
				before[t.Name] = expected
			}
			if indexed < min(before[t.Name], expected) || indexed > max(before[t.Name], expected) {
				differing = append(differing, t)
			}
			before[t.Name] = expected
			return err
		})
		if err != nil {
			return false, err
		}
		indexes = differing
	}
	return len(indexes) == 0, nil
}

// The engine and the database count concurrently, since each takes seconds for a large index.
func (s *Supervisor) count(ctx context.Context, t state.Target) (indexed, expected int64, err error) {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() (err error) {
		if err := s.Engine.Refresh(ctx, t.Name); err != nil {
			return err
		}
		indexed, err = s.Engine.Count(ctx, t.Name)
		return err
	})
	both.Go(func() (err error) {
		expected, err = s.countInDatabase(ctx, t)
		return err
	})
	err = both.Wait()
	return indexed, expected, err
}

func (s *Supervisor) countInDatabase(ctx context.Context, t state.Target) (expected int64, err error) {
	err = s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		stores, err := s.Builder.Stores(ctx, snap)
		for _, store := range stores {
			if index.KeyOf(t.Kind, store.ID) == t.AliasKey {
				counts, err := s.Builder.Count(ctx, snap, t.Kind, store)
				if err != nil {
					return err
				}
				expected += counts.Documents
			}
		}
		return err
	})
	return expected, err
}

// checkAccepted fails a run if the engine refused most of an index's documents. If the engine refused fewer, the run continues,
// and the refused documents stay as dead letters.
func (s *Supervisor) checkAccepted(ctx context.Context, v overview, run state.Run) error {
	for _, t := range v.incoming(run) {
		serving, ok := v.find(t.AliasKey, state.Serving)
		if !ok || run.Force {
			continue
		}
		indexed, expected, err := s.count(ctx, t)
		if err != nil {
			return err
		}
		served, err := s.Engine.Count(ctx, serving.Name)
		if err != nil {
			return err
		}
		if 2*indexed < min(expected, served) {
			return refuse("the engine took only %d of the %d documents of %s: see `tidelta dead list`, or go on with --force", indexed, expected, v.alias(t.AliasKey))
		}
	}
	return nil
}
