package instance

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/delta"
	"tidelta/internal/attachments"
	"tidelta/internal/control/rebuild"
	"tidelta/internal/control/verify"
	"tidelta/internal/control/wait"
	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/retry"
)

// Verifier returns one that waits for this pipeline's changes in flight.
func Verifier(p status.Pipeline, builder *index.Builder) *verify.Verifier {
	return &verify.Verifier{
		Env: p.Env, DB: p.DB, Kafka: p.Kafka, Engine: p.Engine, Builder: builder,
		Settle: func(ctx context.Context) error { return wait.Changes(ctx, p.DB, p.Kafka) },
	}
}

// standForLeader does the leader's work whenever it has the lock. The heartbeat reports a
// database that is down, so a lost lock is only a reason to stand again.
func (i *Instance) standForLeader(ctx context.Context, supervisor *rebuild.Supervisor) error {
	return retry.Poll(ctx, 500*time.Millisecond, func() (bool, error) {
		err := i.DB.Lead(ctx, func(ctx context.Context) error { return i.lead(ctx, supervisor) })
		if retry.IsFatal(err) {
			return true, err
		}
		return false, nil
	})
}

func (i *Instance) lead(ctx context.Context, supervisor *rebuild.Supervisor) error {
	// The small tables are fingerprinted before any index is built from them.
	if err := i.troubles.Until(ctx, "watcher", func() error { return i.DB.CompareSmallTables(ctx) }); err != nil {
		return err
	}
	loops, ctx := errgroup.WithContext(ctx)
	poller := &delta.Poller{DB: i.DB, Kafka: i.Kafka, Troubles: &i.troubles, Recorder: i.Recorder, Share: i.Share}
	loops.Go(func() error { return poller.Run(ctx) })
	loops.Go(func() error { return poller.Watch(ctx) })
	loops.Go(func() error { return supervisor.Run(ctx) })
	keeper := &attachments.Keeper{Env: i.Env, DB: i.DB, Kafka: i.Kafka, Troubles: &i.troubles, HealRate: i.HealRate, HealRest: i.HealRest}
	loops.Go(func() error { return keeper.Run(ctx) })
	if i.HealRate > 0 {
		healer := &verify.Healer{Verifier: supervisor.Verifier, Troubles: &i.troubles, Rate: i.HealRate, Rest: i.HealRest}
		loops.Go(func() error { return healer.Run(ctx) })
	}
	return loops.Wait()
}
