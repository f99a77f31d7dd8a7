package instance

import (
	"context"
	"errors"
	"slices"
	"time"

	"tidelta/delta"
	"tidelta/delta/sweep"
	"tidelta/internal/attachments"
	"tidelta/internal/background"
	"tidelta/internal/control/brake"
	"tidelta/internal/control/leader"
	"tidelta/internal/control/rebuild"
	"tidelta/internal/control/verify"
	"tidelta/internal/control/wait"
	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/retry"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// tidyInterval is the pause between clean-ups of expired rows, which are not urgent.
const tidyInterval = time.Minute

// Verifier returns a verify.Verifier that lets pending changes be indexed before it reports a document as wrong.
func Verifier(p status.Pipeline, builder *index.Builder, brakeShare float64) *verify.Verifier {
	return &verify.Verifier{
		Env: p.Env, DB: p.DB, Kafka: p.Kafka, Engine: p.Engine, Builder: builder,
		Brake:  &brake.Brake{Share: brakeShare, DB: p.DB, Engine: p.Engine, Builder: builder},
		Settle: func(ctx context.Context) error { return wait.Changes(ctx, p.DB, p.Kafka) },
	}
}

func (i *Instance) standForLeader(ctx context.Context, supervisor *rebuild.Supervisor) error {
	return retry.While(ctx, "the lead", i.canLead, func(ctx context.Context) error {
		return leader.Lead(ctx, i.DB, &i.retries, func(ctx context.Context) error {
			if i.mirror == nil {
				return i.lead(ctx, supervisor)
			}
			return i.mirror.Lead(ctx, func(ctx context.Context) error { return i.lead(ctx, supervisor) })
		})
	})
}

// canLead fails if the database is unreachable. An unreachable engine counts only if a healthy instance could take over,
// because the leader can poll without the engine.
func (i *Instance) canLead(ctx context.Context) error {
	if err := i.DB.Ping(ctx); err != nil {
		return err
	}
	instances, _ := state.Instances(ctx, i.DB) // if this fails, assume that no other instance is healthy
	if !slices.ContainsFunc(instances, func(other state.Instance) bool {
		return other.ID != ID() && slices.Contains(other.Roles, state.RolePoller) && len(other.Troubles) == 0
	}) {
		return nil
	}
	return i.Engine.Ping(ctx) // checked last, because a hung engine would use up ctx's whole timeout
}

func (i *Instance) lead(ctx context.Context, supervisor *rebuild.Supervisor) error {
	poller := &delta.Poller{DB: i.DB, Kafka: i.Kafka, Recorder: i.Recorder, Wake: i.schedule.Wake}
	tracked := changes.Track("", shop.Tables, i.Custom)
	if i.mirror != nil { // a mirror reports its own writes, so it needs no delta tables and no sweep
		poller.Tables, tracked = delta.NoTables, nil
	} else if i.Share {
		poller.Tables = delta.SharedTables
	}
	sweeps := sweep.New(i.DB, tracked, i.Sweep)
	if err := i.retries.Until(ctx, "sweep", func() error { return sweeps.Start(ctx) }); err != nil {
		return err
	}
	keeper := &attachments.Keeper{Env: i.Env, DB: i.DB, Kafka: i.Kafka, HealRate: i.HealRate, HealRest: i.HealRest}
	tidy := func(ctx context.Context) error {
		return errors.Join(state.PruneLedger(ctx, i.DB), state.ExpireHarmed(ctx, i.DB))
	}
	jobs := slices.Concat(sweeps.Jobs(), supervisor.Jobs(i.schedule), keeper.Jobs(), []background.Job{
		poller.Job(i.schedule.Bell(state.Poller)),
		i.schedule.Job(state.Sweep, sweep.SmallRest, sweeps.SmallRound),
		i.schedule.Job(state.Braking, brake.ReviewInterval, supervisor.Brake.Review),
		{Name: "tidying", Turn: tidy, Rest: background.Every(tidyInterval)},
	})
	if i.HealRate > 0 {
		healer := &verify.Healer{Verifier: supervisor.Verifier, Rate: i.HealRate, Rest: i.HealRest}
		jobs = append(jobs, healer.Job())
	}
	return background.Run(ctx, &i.retries, jobs...)
}
