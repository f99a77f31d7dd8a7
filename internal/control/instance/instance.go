// Package instance is `tidelta run`.
//
//	instance.go  sets up, and starts the roles
//	beat.go      the heartbeat and the pings
//	lead.go      the jobs that only the leader runs
//	serve.go     the HTTP handlers
package instance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/consumer"
	"tidelta/delta/mirror"
	"tidelta/internal/attachments"
	"tidelta/internal/attachments/extract"
	"tidelta/internal/control/clusters"
	"tidelta/internal/control/leader"
	"tidelta/internal/control/rebuild"
	"tidelta/internal/index"
	"tidelta/internal/inspect/report"
	"tidelta/internal/inspect/status"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/internal/telemetry"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// farewellTimeout bounds each write at shutdown, so that a hung database cannot delay the exit.
const farewellTimeout = 3 * time.Second

// Config has the settings of `tidelta run`.
type Config struct {
	Version  string
	Roles    []state.Role
	Share    bool
	Mirror   *mirrordb.Definition // nil if tidelta reads the shop's database directly
	TakeOver bool
	Indexes  search.IndexOptions
	Sweep    bool // whether the sweep covers the large tables; it always covers the small ones
	HealRate int  // 0 turns healing off
	HealRest time.Duration
	Brake    float64 // the fraction of a store's entries that a data load may hide or leave without a price; 0 turns the brake off

	Attachments extract.Options
}

// Instance is one `tidelta run` process. Several instances may share a database.
type Instance struct {
	Config
	status.Pipeline
	Builder  *index.Builder
	Recorder *telemetry.Recorder

	retries      retry.Tracker
	schedule     *leader.Schedule
	installation string
	member       *clusters.Member
	mirror       *mirror.Mirror // nil if tidelta reads the shop's database directly
	reader       *attachments.Reader
	started      atomic.Bool
}

// NotReady lists the reasons, if any, why the instance is not ready.
func (i *Instance) NotReady() []string {
	if failing := i.retries.List(); len(failing) > 0 || i.started.Load() {
		return failing
	}
	return []string{"starting"}
}

// Run works until ctx ends. It retries while a server is down, and fails only if an operator must act.
func (i *Instance) Run(ctx context.Context) (err error) {
	i.reader, err = attachments.NewReader(i.DB, i.Kafka, i.Attachments)
	if err != nil {
		return err
	}
	i.schedule = &leader.Schedule{DB: i.DB}
	if i.Mirror != nil {
		i.mirror = &mirror.Mirror{Definition: *i.Mirror, Env: i.Env, DB: i.DB, Kafka: i.Kafka, Retries: &i.retries, Reported: i.schedule.Bell(state.Poller)}
	}
	i.member = &clusters.Member{Servers: i.Servers(), ID: ID()}
	err = i.retries.Until(ctx, "starting", func() error { return i.setUp(ctx) })
	if err == nil {
		stopRecording := i.Recorder.Start(ctx)
		defer stopRecording()
		i.started.Store(true)
		slog.Info("running", "env", i.Env, "roles", i.Roles, "version", i.Version)
		err = i.runRoles(ctx)
	} else if i.installation != "" {
		i.leave(ctx)
	}
	if ctx.Err() != nil && !retry.IsFatal(err) {
		return nil
	}
	return err
}

// setUp writes nothing until it has checked that the database, the clusters and the indexes belong to one installation.
func (i *Instance) setUp(ctx context.Context) error {
	if err := i.DB.RequireZone(ctx); err != nil { // an invalid time zone would make every later query fail
		return err
	}
	if err := i.member.Admit(ctx); err != nil {
		return err
	}
	if err := i.prepareTables(ctx); err != nil {
		return err
	}
	if err := shop.RequireTables(ctx, i.DB); err != nil {
		return err
	}
	if err := i.Builder.CheckCustom(ctx, i.DB); err != nil {
		return err
	}
	installation, err := state.ReadInstallation(ctx, i.DB, i.Env)
	if err != nil && !errors.Is(err, sql.ErrNotInstalled) {
		return err
	}
	if !i.TakeOver {
		if err := rebuild.CheckOwner(ctx, i.Engine, i.Env, installation.ID); err != nil {
			return err
		}
	}
	if err := i.DB.Migrate(ctx, i.Env); sql.IsQueryError(err) {
		return retry.Fatal(fmt.Errorf("the role needs CREATE on the database, or to own the schema tidelta: %w", err))
	} else if err != nil {
		return err
	}
	installation, err = state.ReadInstallation(ctx, i.DB, i.Env)
	if err != nil {
		return err
	}
	i.installation = installation.ID
	if err := i.member.Join(ctx, i.describe()); err != nil {
		return err
	}
	topics, err := i.Kafka.EnsureTopics(ctx)
	if err != nil {
		return err
	}
	if err := i.member.RecordTopics(ctx, topics); err != nil || !slices.Contains(i.Roles, state.RoleConsumers) {
		return err
	}
	return i.reader.Resume(ctx)
}

func (i *Instance) prepareTables(ctx context.Context) error {
	if i.mirror != nil {
		return i.mirror.Prepare(ctx)
	}
	_, err := mirrordb.CheckUse(ctx, i.DB, false)
	return err
}

func (i *Instance) runRoles(ctx context.Context) error {
	roles, ctx := errgroup.WithContext(ctx)
	roles.Go(func() error { return i.stayAlive(ctx) })
	verifier := Verifier(i.Pipeline, i.Builder, i.Brake)
	if slices.Contains(i.Roles, state.RoleConsumers) {
		consumers := &consumer.Consumers{Env: i.Env, Recorder: i.Recorder, DB: i.DB, Kafka: i.Kafka, Engine: i.Engine, Builder: i.Builder, Brake: verifier.Brake, Attachments: i.reader, Retries: &i.retries}
		roles.Go(func() error { return consumers.Run(ctx) })
	}
	if !slices.Contains(i.Roles, state.RolePoller) {
		return firstFatal(roles)
	}

	recorder := &report.Recorder{DB: i.DB, Builder: i.Builder, Version: i.Version, Replay: report.Replay{Workers: consumer.Workers(), BatchSize: consumer.BatchSize, RoundSize: consumer.RoundSize()}}
	supervisor := &rebuild.Supervisor{Verifier: verifier, Indexes: i.Indexes, TakeOver: i.TakeOver, BeforePhase: recorder.Record}
	roles.Go(func() error { return i.standForLeader(ctx, supervisor) })
	err := firstFatal(roles)
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
		defer cancel()
		// Update the stamp, the number that reveals a restore from backup. If that fails, a later restore of the database to
		// just before this shutdown could go unnoticed.
		_ = supervisor.Stamp(ctx)
	}
	return err
}

func firstFatal(group *errgroup.Group) error {
	if err := group.Wait(); retry.IsFatal(err) {
		return err
	}
	return nil
}
