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

// Wait returns nil once every change committed before the call is searchable, with its dependents
// and any build under way. It waits out servers that are down and a `run` that is still starting.
func (p Pipeline) Wait(ctx context.Context) error {
	if err := p.unlessCutShort(ctx, p.catchUpUnbraked(ctx)); err != nil {
		return err
	}
	return p.unlessCutShort(ctx, p.checkNothingStands(ctx))
}

// unlessCutShort blames no server for a call that our own deadline ended, if the servers answer.
func (p Pipeline) unlessCutShort(ctx context.Context, err error) error {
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

func (p Pipeline) checkNothingStands(ctx context.Context) error {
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

// CatchUp waits as Wait does, but does not fail for dead letters, the brake or a notice.
func (p Pipeline) CatchUp(ctx context.Context) error {
	var last error
	err := retry.Poll(ctx, 100*time.Millisecond, func() (bool, error) {
		err := p.catchUp(ctx)
		if err == nil {
			err = wait.Attachments(ctx, p.DB, p.Kafka) // last, because a build asks for them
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
	return fmt.Errorf("timed out: %w%s", p.unlessCutShort(ctx, last), p.hints(context.WithoutCancel(ctx)))
}

func (p Pipeline) catchUp(ctx context.Context) error {
	if _, err := state.ReadInstallation(ctx, p.DB, p.Env); err != nil {
		return err
	}
	if err := p.awaitSource(ctx); err != nil {
		return err
	}
	if err := wait.Changes(ctx, p.DB, p.Kafka); err != nil {
		return err
	}
	// A run may fail for a passing reason, as when its index is deleted, so only a second failure ends the wait.
	for failures := 0; ; {
		runs, err := p.builds(ctx)
		if err != nil || len(runs) == 0 {
			return err
		}
		i := slices.IndexFunc(runs, func(run state.Run) bool { return run.Phase != state.Done })
		if i < 0 {
			// A swap changes which aliases are ours, and retries the dead letters.
			if _, err := wait.Round(ctx, p.DB, state.Supervisor); err != nil {
				return err
			}
			return wait.Changes(ctx, p.DB, p.Kafka)
		}
		if run := runs[i]; run.IsNeeded() {
			if failures++; failures > 1 || run.Phase == state.Cancelled {
				return retry.Fatal(errors.New(unfinished(run)))
			}
		}
	}
}

// builds lets the supervisor queue any rebuild that is needed, waits for the runs that are then unfinished, and returns them.
func (p Pipeline) builds(ctx context.Context) ([]state.Run, error) {
	const enough = 100
	began, err := p.DB.Now(ctx)
	if err != nil {
		return nil, err
	}
	cutoff, err := wait.Round(ctx, p.DB, state.Supervisor)
	if err != nil {
		return nil, err
	}
	var runs []state.Run
	err = wait.Await(ctx, 50*time.Millisecond, func() (_ string, err error) {
		runs, err = state.RecentRuns(ctx, p.DB, enough)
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

// hints adds the likely reasons for a wait that timed out.
func (p Pipeline) hints(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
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

// Flowing reports whether changes are being worked on, so that waiting for them can end.
func (p Pipeline) Flowing(ctx context.Context) (bool, error) {
	installation, err := state.ReadInstallation(ctx, p.DB, p.Env)
	if err != nil {
		return false, err
	}
	instances, err := state.Instances(ctx, p.DB)
	return !installation.Paused() && len(instances) > 0, err
}
