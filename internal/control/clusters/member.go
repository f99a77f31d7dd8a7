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

// lease is how long after a beat the installation cannot have moved, since a move waits until that beat has lapsed.
const lease = state.BeatLasts * 2 / 3

// beatSurveyTimeout keeps a server that hangs from delaying a beat for long.
const beatSurveyTimeout = 2 * time.Second

const movedReason = "a setting has led an instance to another cluster"

var errMoved = errors.New("the installation has moved to other clusters: start this instance with the TIDELTA_SEARCH_URL and TIDELTA_KAFKA_BROKERS of the others")

// Member is an instance's place on the installation's clusters. One goroutine calls Admit, Join, RecordTopics and then Beat.
//
// From Join on it guards the database. Whatever makes work count, such as emptying the outbox or confirming a write, is
// a call to the database, so an instance that has strayed or has slept through a move can lose no change.
type Member struct {
	Servers
	ID string

	seen   state.Clusters // where the settings last led
	moving bool           // Admit has found that the installation may move there
	marked bool           // a rebuild is asked for, because of the present Mismatch
	rivals rivalWatch

	standing atomic.Pointer[standing]
}

// standing is what the guard goes by.
type standing struct {
	clusters state.Clusters // that the instance has joined
	beaten   time.Time      // before its last beat there
	refusal  error
}

// Admit returns nil if the instance may work with the clusters of its settings, and fails fatally if other instances
// use others. It writes nothing, and must come before a migration, which stops the instances of older releases.
func (m *Member) Admit(ctx context.Context) error {
	ctx = sql.Unguarded(ctx)
	v := m.look(ctx)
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
	rivals, err := m.rivals.look(ctx, m.DB, m.ID, m.seen, mismatch)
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

// unconfirmed returns an error unless every address has answered. One that is down may be of the cluster in use.
func (m *Mismatch) unconfirmed() error {
	if m.survey.silence == nil {
		return nil
	}
	return fmt.Errorf("%s, and a move needs an answer from each of its addresses: %w", m.text, m.survey.silence)
}

// Join follows Admit and the migration. Of instances that start at once on different clusters, it lets the first in.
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

// RecordTopics follows Join, with the ids of the topics. After a move it records them, without which the next
// instance would take this Kafka for another. Otherwise that is left to the leader, who must notice a deleted topic.
func (m *Member) RecordTopics(ctx context.Context, ids map[string]string) error {
	if !m.moving {
		return nil
	}
	return state.RecordTopics(ctx, m.DB, ids)
}

// Beat says that the instance is alive, and where its settings now lead. If that is elsewhere, its work stops until they
// lead back, or until those of all instances lead there too: then the cluster was replaced, and the installation follows.
func (m *Member) Beat(ctx context.Context, me state.Instance, recorded state.Clusters) error {
	v := m.lookWithin(ctx, beatSurveyTimeout)
	mismatch := v.against(recorded)
	m.seen = state.Clusters{EngineCluster: v.engine.unanimousOr(m.seen.EngineCluster), KafkaCluster: v.kafka.unanimousOr(m.seen.KafkaCluster)}
	ctx = sql.Unguarded(ctx)
	presence := state.Presence{Clusters: m.seen, Running: true}
	if mismatch == nil {
		joined, err := m.beat(ctx, me, presence)
		if err == nil && !joined { // the server that would tell whether we have moved along does not answer
			err = m.refuse(errMoved)
		}
		return err
	}

	refusal := m.refuse(strayed{mismatch})
	if recorded != m.standing.Load().clusters && !mismatch.Mixed {
		return retry.Fatal(fmt.Errorf("%w (%s)", errMoved, mismatch.text))
	}
	// What it wrote before it noticed may have gone there.
	if err := m.markStale(ctx); err != nil {
		return err
	}
	if !mismatch.Mixed && mismatch.unconfirmed() == nil {
		rivals, err := m.rivals.look(ctx, m.DB, m.ID, m.seen, mismatch)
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

// beat renews the lease, and lets work go on, if the installation is on the clusters of the presence.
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
	m.standing.Store(&standing{clusters: recorded, beaten: began})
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
	if s.refusal != nil || time.Since(s.beaten) < lease {
		return s.refusal
	}
	recorded, err := state.ReadClusters(ctx, conn)
	if err == nil && recorded != s.clusters {
		return errMoved
	}
	return err
}

// strayed is the Mismatch of a running instance. It names its server, so that all the tasks that meet it report it once.
type strayed struct{ *Mismatch }

func (s strayed) Server() string { return s.survey.server }
