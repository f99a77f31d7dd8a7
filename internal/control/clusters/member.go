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

// The lease is how long after a heartbeat an instance may assume that the installation still uses the same clusters. This is
// safe because a switch to other clusters waits until the heartbeat has expired, which takes longer.
const lease = state.BeatLasts * 2 / 3

// beatSurveyTimeout limits how long a heartbeat waits for Kafka and the engine to give their cluster ids.
const beatSurveyTimeout = 2 * time.Second

const movedReason = "a setting has led an instance to another cluster"

var errMoved = errors.New("the installation has moved to other clusters: start this instance with the TIDELTA_SEARCH_URL and TIDELTA_KAFKA_BROKERS of the others")

// Member makes sure that an instance uses the same engine and Kafka clusters as the rest of the installation. One goroutine
// calls Admit, Join and RecordTopics in that order, and then calls Beat regularly.
//
// After Join, every database call fails while the instance is connected to a wrong cluster. This loses no change, because
// work counts as done only after a database call, such as the one that deletes a change from the outbox.
type Member struct {
	Servers
	ID string

	seen   state.Clusters // the cluster ids that the configured addresses last gave
	moving bool           // true if the installation may switch to the clusters in seen
	marked bool           // true once the current Mismatch has caused a request for a rebuild
	rivals rivalWatch

	standing atomic.Pointer[standing]
}

// The standing type is the outcome of the last heartbeat. The guard method uses it to allow or refuse each database call.
type standing struct {
	clusters state.Clusters // the clusters that the instance has joined
	lastBeat time.Time
	refusal  error
}

// Admit checks that this instance may use the engine and Kafka clusters in its settings. It fails fatally if running
// instances use different clusters. It writes nothing. Call it before the schema migration, because a migration stops the
// instances of an older release.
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

// The unconfirmed method returns an error if any configured address did not answer. A move to a new cluster is then unsafe,
// because the silent address may still belong to the old cluster.
func (m *Mismatch) unconfirmed() error {
	if m.survey.failure == nil {
		return nil
	}
	return fmt.Errorf("%s, and a move needs an answer from each of its addresses: %w", m.text, m.survey.failure)
}

// Join records the instance's first heartbeat. Call it after Admit and the schema migration. If several instances start at
// the same time on different clusters, only the first succeeds.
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

// RecordTopics stores the topics' ids if this instance has just switched the installation to other clusters. Without them,
// the next instance would take the new Kafka for a wrong cluster. At other times only the leader stores the ids, because it
// must compare them first to notice a deleted topic.
func (m *Member) RecordTopics(ctx context.Context, ids map[string]string) error {
	if !m.moving {
		return nil
	}
	return state.RecordTopics(ctx, m.DB, ids)
}

// Beat records a heartbeat. If this instance's settings lead to a different engine or Kafka cluster than the recorded one,
// the instance stops its work. If every instance sees the same new cluster, the old one was replaced, so the new one is
// recorded.
func (m *Member) Beat(ctx context.Context, me state.Instance, recorded state.Clusters) error {
	v := m.survey(ctx, beatSurveyTimeout)
	mismatch := v.against(recorded)
	m.seen = state.Clusters{EngineCluster: v.engine.unanimousOr(m.seen.EngineCluster), KafkaCluster: v.kafka.unanimousOr(m.seen.KafkaCluster)}
	ctx = sql.Unguarded(ctx)
	presence := state.Presence{Clusters: m.seen, Running: true}
	if mismatch == nil {
		joined, err := m.beat(ctx, me, presence)
		if err == nil && !joined { // another instance has switched to other clusters, and this one cannot confirm that it uses them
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

// The beat method records a heartbeat. If the recorded clusters equal presence.Clusters, it allows database calls for
// another lease period.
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

// strayed is the error of a running instance whose settings have begun to lead to another cluster. Its Server method names
// Kafka or the engine, so that retry.Tracker logs the error only once.
type strayed struct{ *Mismatch }

func (s strayed) Server() string { return s.survey.server }
