package instance

import (
	"context"

	"golang.org/x/sync/errgroup"

	"tidelta/delta"
	"tidelta/delta/sweep"
	"tidelta/internal/attachments"
	"tidelta/internal/control/brake"
	"tidelta/internal/control/leader"
	"tidelta/internal/control/rebuild"
	"tidelta/internal/control/verify"
	"tidelta/internal/control/wait"
	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/retry"
	"tidelta/sql/state"
)

// Verifier returns one that waits for this pipeline's changes in flight.
func Verifier(p status.Pipeline, builder *index.Builder, brakeShare float64) *verify.Verifier {
	return &verify.Verifier{
		Env: p.Env, DB: p.DB, Kafka: p.Kafka, Engine: p.Engine, Builder: builder,
		Brake:  &brake.Brake{Share: brakeShare, DB: p.DB, Engine: p.Engine, Builder: builder},
		Settle: func(ctx context.Context) error { return wait.Changes(ctx, p.DB, p.Kafka) },
	}
}

// standForLeader does the leader's work whenever it has the lock.
func (i *Instance) standForLeader(ctx context.Context, supervisor *rebuild.Supervisor) error {
	return retry.While(ctx, "the lead", i.canLead, func(ctx context.Context) error {
		return leader.Lead(ctx, i.DB, &i.retries, func(ctx context.Context) error {
			return i.origin.Lead(ctx, func(ctx context.Context) error { return i.lead(ctx, supervisor) })
		})
	})
}

func (i *Instance) lead(ctx context.Context, supervisor *rebuild.Supervisor) error {
	sweeps := i.newSweep()
	if err := i.retries.Until(ctx, "sweep", func() error { return sweeps.Start(ctx) }); err != nil {
		return err
	}
	loops, ctx := errgroup.WithContext(ctx)
	poller := &delta.Poller{
		DB: i.DB, Kafka: i.Kafka, Retries: &i.retries, Recorder: i.Recorder,
		Sources: i.origin.Sources(), Woken: i.schedule.Woken(state.Poller), Wake: i.schedule.Wake,
	}
	loops.Go(func() error { return poller.Run(ctx) })
	loops.Go(func() error {
		return i.schedule.Repeat(ctx, state.Sweep, sweep.SmallRest, func(asked bool) error { return sweeps.SmallRound(ctx, asked) })
	})
	loops.Go(func() error { return sweeps.RunLarge(ctx, &i.retries) })
	loops.Go(func() error { return sweeps.RunRechecks(ctx, &i.retries) })
	loops.Go(func() error { return supervisor.Run(ctx) })
	keeper := &attachments.Keeper{Env: i.Env, DB: i.DB, Kafka: i.Kafka, Retries: &i.retries, HealRate: i.HealRate, HealRest: i.HealRest}
	loops.Go(func() error { return keeper.Run(ctx) })
	if i.HealRate > 0 {
		healer := &verify.Healer{Verifier: supervisor.Verifier, Retries: &i.retries, Rate: i.HealRate, Rest: i.HealRest}
		loops.Go(func() error { return healer.Run(ctx) })
	}
	return loops.Wait()
}
