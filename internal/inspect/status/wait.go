package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tidelta/internal/control/wait"
	"tidelta/internal/retry"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

const (
	retryInterval   = 100 * time.Millisecond // short, so that `wait` ends soon after a server comes back
	runPollInterval = 50 * time.Millisecond  // short, because a small shop's rebuild takes about a second
	// hintTimeout limits the search for why a wait timed out. It is short, because the caller's deadline has passed.
	hintTimeout = time.Second
)

// Wait waits until all changes reported before the call, and their dependents, are searchable. It also waits for any rebuild
// under way. It keeps retrying while a server is down.
func (p Pipeline) Wait(ctx context.Context) error {
	if err := p.explainTimeout(ctx, p.catchUpUnbraked(ctx)); err != nil {
		return err
	}
	return p.explainTimeout(ctx, p.checkNoticesAndDeadLetters(ctx))
}

// explainTimeout corrects an error that blames a server when really the caller's deadline expired during a request.
// It pings the database and Kafka. If both answer, it returns an error that says only that we were still waiting.
func (p Pipeline) explainTimeout(ctx context.Context, err error) error {
	if ctx.Err() == nil || !errors.Is(err, context.DeadlineExceeded) || retry.ServerOf(err) == "" {
		return err
	}
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), askTimeout)
	defer cancel()
	if p.DB.Ping(asking) != nil || p.Kafka.Ping(asking) != nil {
		return err
	}
	return &wait.Outstanding{What: "an answer from " + retry.ServerOf(err), Err: ctx.Err()}
}

func (p Pipeline) checkNoticesAndDeadLetters(ctx context.Context) error {
	notices, err := state.Notices(ctx, p.DB)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(notices, func(n state.Notice) bool { return n.Topic == state.NoticeAlias }); i >= 0 {
		return fmt.Errorf("our indexes are up to date, but %s", notices[i].Message)
	}
	if i := slices.IndexFunc(notices, func(n state.Notice) bool { return n.Topic == state.NoticeOutbox }); i >= 0 {
		return errors.New(notices[i].Message)
	}
	letters, err := state.DeadLetters(ctx, p.DB, 1)
	if err == nil && len(letters) > 0 {
		return fmt.Errorf("dead letters stand, see `tidelta dead list`; the first is %s %q: %q", letters[0].Kind, letters[0].Name, letters[0].Reason)
	}
	return err
}

// CatchUp waits like Wait, but does not fail because of dead letters, a held store, or a notice in `tidelta status`.
func (p Pipeline) CatchUp(ctx context.Context) error {
	var last error
	err := retry.Poll(ctx, retryInterval, func() (bool, error) {
		err := p.catchUpOnce(ctx)
		if err == nil {
			err = wait.Attachments(ctx, p.DB, p.Kafka) // wait for attachments last, because a rebuild queues more of them
		}
		if err == nil || retry.IsFatal(err) {
			return true, err
		}
		if last == nil || ctx.Err() == nil || errors.As(err, new(*wait.Outstanding)) {
			last = err
		}
		return false, nil
	})
	if err == nil || retry.IsFatal(err) {
		return err
	}
	return fmt.Errorf("timed out: %w%s", p.explainTimeout(ctx, last), p.hints(context.WithoutCancel(ctx)))
}

func (p Pipeline) catchUpOnce(ctx context.Context) error {
	if _, err := state.ReadInstallation(ctx, p.DB, p.Env); err != nil {
		return err
	}
	if err := p.awaitSource(ctx); err != nil {
		return err
	}
	if err := wait.Changes(ctx, p.DB, p.Kafka); err != nil {
		return err
	}
	// A run may fail for a temporary reason, such as a deleted index, so only a second failure ends the wait.
	for failures := 0; ; {
		runs, err := p.awaitRuns(ctx)
		if err != nil || len(runs) == 0 {
			return err
		}
		i := slices.IndexFunc(runs, func(run state.Run) bool { return run.Phase != state.Done })
		if i < 0 {
			// After a swap, the supervisor job updates its warnings about aliases, and dead letters are retried. Wait for both.
			if _, err := wait.Round(ctx, p.DB, state.Supervisor); err != nil {
				return err
			}
			return wait.Changes(ctx, p.DB, p.Kafka)
		}
		if run := runs[i]; run.IsNeeded() {
			failures++
			if failures > 1 || run.Phase == state.Cancelled {
				return retry.Fatal(errors.New(describeOwedRebuild(run)))
			}
		}
	}
}

// awaitRuns first lets the supervisor job queue any needed rebuild. It then waits for the unfinished runs, and returns them.
func (p Pipeline) awaitRuns(ctx context.Context) ([]state.Run, error) {
	const maxRuns = 100 // far more than are ever queued at once
	began, err := p.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	cutoff, err := wait.Round(ctx, p.DB, state.Supervisor)
	if err != nil {
		return nil, err
	}
	var runs []state.Run
	err = wait.Await(ctx, runPollInterval, func() (_ string, err error) {
		runs, err = state.RecentRuns(ctx, p.DB, maxRuns)
		runs = slices.DeleteFunc(runs, func(run state.Run) bool {
			return run.RequestedAt.After(cutoff) || run.EndedAt != nil && run.EndedAt.Before(began)
		})
		for _, run := range slices.Backward(runs) {
			if run.EndedAt == nil {
				return fmt.Sprintf("the %s %s, which is %s (%d of %d ids)", run.Operation, run.ID, run.Phase, run.Done, run.Total), nil
			}
		}
		return "", err
	})
	return runs, err
}

// hints returns the likely reasons why a wait timed out, each prefixed with "; ".
func (p Pipeline) hints(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, hintTimeout)
	defer cancel()
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return ""
	}
	var hints []string
	if installation.Paused() {
		hints = append(hints, "indexing is paused until `tidelta resume`")
	}
	if instances, err := state.Instances(ctx, p.DB); err == nil {
		hints = append(hints, failures(instances)...)
	}
	if mirror, _ := mirrordb.ReadStatus(ctx, p.DB); mirror != nil {
		hints = append(hints, mirror.Problems...)
	}
	return strings.Join(slices.Insert(hints, 0, ""), "; ")
}

// Flowing reports whether an instance is running and indexing is not paused.
func (p Pipeline) Flowing(ctx context.Context) (bool, error) {
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return false, err
	}
	instances, err := state.Instances(ctx, p.DB)
	return !installation.Paused() && len(instances) > 0, err
}
