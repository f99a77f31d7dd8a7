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

// lease is how long after a heartbeat an instance may assume that the installation still uses the same clusters. It is shorter
// than a heartbeat's lifetime, and another instance must wait for the heartbeat to expire before it switches clusters.
const lease = state.BeatLasts * 2 / 3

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

	seen   state.Clusters // the latest cluster ids read from the configured engine and Kafka addresses
	moving bool           // true if Admit allowed this instance to switch the installation to the clusters in m.seen
	marked bool           // true if markStale has requested a rebuild since the last successful heartbeat
	rivals rivalWatch

	standing atomic.Pointer[standing]
}

// A standing is the outcome of the last heartbeat. It decides whether the instance's database calls are allowed.
type standing struct {
	clusters state.Clusters // the clusters that the instance has joined
	lastBeat time.Time
	refusal  error
}

// Admit fails fatally if this instance's clusters differ from those of the running instances. It writes nothing. Call Admit before
// the schema migration, because migrating stops the instances of an older release. Call Join after the migration.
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

// unconfirmed returns an error if a configured address did not answer. Switching the installation to a new cluster is then
// unsafe, since that address may still belong to the old cluster.
func (m *Mismatch) unconfirmed() error {
	if m.survey.failure == nil {
		return nil
	}
	return fmt.Errorf("%s, and a move needs an answer from each of its addresses: %w", m.text, m.survey.failure)
}

// Join records the first heartbeat. If several instances start at once on different clusters, only the first succeeds.
func (m *Member) Join(ctx context.Context, me state.Instance) error {
	ctx = sql.Unguarded(ctx)
	if m.moving {
		if err := m.markStale(ctx); err != nil {
			return err
		}
	}
	presence := state.Presence{Clusters: m.seen, Moves: m.moving}
	return m.beat(ctx, me, presence, errors.New("another instance has just started on other clusters"))
}

// RecordTopics stores the Kafka topics' ids, but only if this instance has just switched the installation to new clusters.
// Without the new ids, the next instance to start would reject the new Kafka cluster. At other times only the leader stores
// the ids, because it must first compare them with the stored ones to detect a deleted topic.
func (m *Member) RecordTopics(ctx context.Context, ids map[string]string) error {
	if !m.moving {
		return nil
	}
	return state.RecordTopics(ctx, m.DB, ids)
}

// Beat records a heartbeat. If the instance is connected to a cluster that is not in `recorded`, the instance stops working.
// If every instance sees the same new cluster, Beat concludes that the old cluster was replaced, and records the new one.
func (m *Member) Beat(ctx context.Context, me state.Instance, recorded state.Clusters) error {
	v := m.survey(ctx, beatSurveyTimeout)
	mismatch := v.against(recorded)
	m.seen = state.Clusters{EngineCluster: v.engine.unanimousOr(m.seen.EngineCluster), KafkaCluster: v.kafka.unanimousOr(m.seen.KafkaCluster)}
	ctx = sql.Unguarded(ctx)
	presence := state.Presence{Clusters: m.seen, Running: true}
	if mismatch == nil {
		err := m.beat(ctx, me, presence, errMoved)
		if errors.Is(err, errMoved) { // the installation has switched clusters, and this instance may still be using the old ones
			return m.refuse(err)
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
	return m.beat(ctx, me, presence, refusal)
}

// The beat method saves a heartbeat, and allows the instance's database calls. If the clusters recorded in the database differ
// from presence.Clusters, it returns the error `notJoined` instead of allowing them.
func (m *Member) beat(ctx context.Context, me state.Instance, presence state.Presence, notJoined error) error {
	began := time.Now()
	recorded, err := state.Beat(ctx, m.DB, me, presence)
	if err != nil || recorded != presence.Clusters {
		return cmp.Or(err, notJoined)
	}
	if presence.Moves {
		slog.Warn("the installation has moved, and its indexes are rebuilt", "engine", recorded.EngineCluster, "kafka", recorded.KafkaCluster)
	}
	m.marked = false
	m.standing.Store(&standing{clusters: recorded, lastBeat: began})
	m.DB.SetGuard(m.guard)
	return nil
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

// A strayed error is a Mismatch found after the instance has started. It has a Server method so that retry.Tracker logs it once.
type strayed struct{ *Mismatch }

func (s strayed) Server() string { return s.survey.server }
