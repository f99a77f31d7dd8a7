package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/state"
)

// lease is how long a heartbeat rules out a move to other clusters, since a move waits for heartbeats to expire.
const lease = state.BeatLasts * 2 / 3

// beatSurveyTimeout keeps a hung server from delaying a heartbeat for long.
const beatSurveyTimeout = 2 * time.Second

const movedReason = "a setting has led an instance to another cluster"

var errMoved = errors.New("the installation has moved to other clusters: start this instance with the TIDELTA_SEARCH_URL and TIDELTA_KAFKA_BROKERS of the others")

// Member keeps an instance on the installation's clusters. One goroutine calls Admit, Join, RecordTopics and then Beat.
//
// After Join, database calls fail while the instance is on the wrong cluster. No change is lost, because work counts as
// done only after such a call, as when emptying the outbox.
type Member struct {
	Servers
	ID string

	seen   state.Clusters // the clusters that the settings last led to
	moving bool           // the installation may move to those clusters
	marked bool           // a rebuild has been requested for the present Mismatch
	rivals rivalWatch

	standing atomic.Pointer[standing]
}

// standing is the outcome of the last heartbeat, by which guard allows or refuses a database call.
type standing struct {
	clusters state.Clusters // the clusters that the instance has joined
	lastBeat time.Time
	refusal  error
}

// Admit checks that the instance may use the clusters in its settings, and fails fatally if running instances use
// others. It writes nothing, and must precede the migration, which stops the instances of an older release.
func (m *Member) Admit(ctx context.Context) error {
	ctx = sql.Unguarded(ctx)
	v := m.survey(ctx, surveyTimeout)
	if err := cmp.Or(v.engine.unreachable(), v.kafka.unreachable()); err != nil {
		return err
	}
	m.seen, m.moving = v.clusters(), false
	err := m.compare(ctx, v)
	mismatch, mismatched := errors.AsType[*Mismatch](err)
	if !mismatched {
		return err
	}
	if mismatch.Mixed {
		return retry.Fatal(mismatch)
	}
	rivals, err := m.rivals.check(ctx, m.DB, m.ID, m.seen, mismatch)
	switch {
	case err != nil:
		return err
	case rivals == alive:
		return retry.Fatal(fmt.Errorf("other instances are running, and %w", mismatch))
	case rivals == undecided:
		return fmt.Errorf("%s: waiting to see whether the other instances have stopped", mismatch.text)
	}
	err = mismatch.unconfirmed()
	m.moving = err == nil
	return err
}

// unconfirmed fails unless every address has answered, since a silent address may belong to the cluster in use.
func (m *Mismatch) unconfirmed() error {
	if m.survey.failure == nil {
		return nil
	}
	return fmt.Errorf("%s, and a move needs an answer from each of its addresses: %w", m.text, m.survey.failure)
}

// Join follows Admit and the migration. If instances start at once on different clusters, only the first joins.
func (m *Member) Join(ctx context.Context, me state.Instance) error {
	ctx = sql.Unguarded(ctx)
	if m.moving {
		if err := m.markStale(ctx); err != nil {
			return err
		}
	}
	joined, err := m.beat(ctx, me, state.Presence{Clusters: m.seen, Moves: m.moving})
	if err == nil && !joined {
		err = errors.New("another instance has just started on other clusters")
	}
	return err
}

// RecordTopics records the topics' ids after a move, or the next instance would mistake this Kafka for another cluster.
// Otherwise only the leader records them, since it must notice a deleted topic.
func (m *Member) RecordTopics(ctx context.Context, ids map[string]string) error {
	if !m.moving {
		return nil
	}
	return state.RecordTopics(ctx, m.DB, ids)
}

// Beat records a heartbeat. If a setting leads to another cluster than the recorded one, the instance stops working. If
// that is so for every instance, the cluster was replaced, and the installation moves to it.
func (m *Member) Beat(ctx context.Context, me state.Instance, recorded state.Clusters) error {
	v := m.survey(ctx, beatSurveyTimeout)
	mismatch := v.against(recorded)
	m.seen = state.Clusters{EngineCluster: v.engine.unanimousOr(m.seen.EngineCluster), KafkaCluster: v.kafka.unanimousOr(m.seen.KafkaCluster)}
	ctx = sql.Unguarded(ctx)
	presence := state.Presence{Clusters: m.seen, Running: true}
	if mismatch == nil {
		joined, err := m.beat(ctx, me, presence)
		if err == nil && !joined { // the installation has moved, and this instance cannot confirm that it moved too
			err = m.refuse(errMoved)
		}
		return err
	}

	refusal := m.refuse(strayed{mismatch})
	if recorded != m.standing.Load().clusters && !mismatch.Mixed {
		return retry.Fatal(fmt.Errorf("%w (%s)", errMoved, mismatch.text))
	}
	// The instance may have written to the wrong cluster before it noticed, so the indexes must be rebuilt.
	if err := m.markStale(ctx); err != nil {
		return err
	}
	if !mismatch.Mixed && mismatch.unconfirmed() == nil {
		rivals, err := m.rivals.check(ctx, m.DB, m.ID, m.seen, mismatch)
		if err != nil {
			return err
		}
		presence.Moves = rivals == gone
	}
	if !presence.Moves {
		_, err := state.Beat(ctx, m.DB, me, presence)
		return cmp.Or(err, refusal)
	}
	joined, err := m.beat(ctx, me, presence)
	if err == nil && !joined {
		err = refusal
	}
	return err
}

// beat lets work go on for another lease, if the installation is on the clusters that presence names.
func (m *Member) beat(ctx context.Context, me state.Instance, presence state.Presence) (joined bool, err error) {
	began := time.Now()
	recorded, err := state.Beat(ctx, m.DB, me, presence)
	if err != nil || recorded != presence.Clusters {
		return false, err
	}
	if presence.Moves {
		slog.Warn("the installation has moved, and its indexes are rebuilt", "engine", recorded.EngineCluster, "kafka", recorded.KafkaCluster)
	}
	m.marked = false
	m.standing.Store(&standing{clusters: recorded, lastBeat: began})
	m.DB.SetGuard(m.guard)
	return true, nil
}

func (m *Member) markStale(ctx context.Context) error {
	if m.marked {
		return nil
	}
	err := state.MarkStale(ctx, m.DB, nil, movedReason)
	m.marked = err == nil
	return err
}

func (m *Member) refuse(why error) error {
	m.standing.Store(&standing{clusters: m.standing.Load().clusters, refusal: why})
	return why
}

func (m *Member) guard(ctx context.Context, conn sql.Reader) error {
	s := m.standing.Load()
	if s.refusal != nil || time.Since(s.lastBeat) < lease {
		return s.refusal
	}
	recorded, err := state.ReadClusters(ctx, conn)
	if err == nil && recorded != s.clusters {
		return errMoved
	}
	return err
}

// strayed is the Mismatch of a running instance. It names its server, so that retry.Tracker logs it only once.
type strayed struct{ *Mismatch }

func (s strayed) Server() string { return s.survey.server }
