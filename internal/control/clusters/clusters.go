// Package clusters keeps an installation on one engine cluster and one Kafka cluster. A cluster is known by its id, so
// any of its addresses will do.
//
//	survey.go    asks each configured address which cluster it belongs to
//	clusters.go  compares the answers with the cluster ids recorded in the database
//	rivals.go    finds out whether instances are alive on other clusters
//	member.go    lets an instance join, switches the installation to new clusters, and stops an instance on the wrong one
package clusters

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// glanceTimeout is short, so that commands which do not need the servers stay quick while the servers are down.
	glanceTimeout = time.Second
	// awaitInterval is well below the time between heartbeats, so that Await sees each heartbeat promptly.
	awaitInterval = 500 * time.Millisecond
)

// Mismatch is the error for an engine or Kafka address that leads to a cluster other than the installation's.
type Mismatch struct {
	// Mixed is set if the addresses in one setting do not all lead to the same cluster.
	Mixed bool

	survey survey
	// lacksOurs is set if our indexes or topics are missing from the cluster, although the cluster's id shows no mismatch.
	// Ids then cannot tell clusters apart, so every other instance is assumed to be on a different cluster.
	lacksOurs bool
	// proof is how long another instance must keep sending heartbeats before it counts as alive.
	proof time.Duration
	text  string
}

func (m *Mismatch) Error() string { return m.text + ": " + m.Advice() }

// Problem returns the error message without the text of Advice.
func (m *Mismatch) Problem() string { return m.text }

// Advice tells the operator how to fix the mismatch.
func (m *Mismatch) Advice() string {
	if m.Mixed {
		return "list the addresses of one cluster, and restart"
	}
	return "correct the setting. To move, stop every instance and then start them with the new setting, which rebuilds the indexes"
}

// Servers has the connections to the database, Kafka and the engine. If Kafka or Engine is nil, that cluster is not checked.
type Servers struct {
	Env    string
	DB     *sql.DB
	Kafka  *producer.Producer
	Engine *search.Client
}

// Check returns a Mismatch if an address leads to the wrong cluster. It skips unreachable addresses.
func (s Servers) Check(ctx context.Context) error {
	return s.compare(ctx, s.survey(ctx, surveyTimeout))
}

// Glance is Check with a short timeout.
func (s Servers) Glance(ctx context.Context) error {
	return s.compare(ctx, s.survey(ctx, glanceTimeout))
}

// Confirm is like Glance, but also fails if Kafka does not answer.
func (s Servers) Confirm(ctx context.Context) error {
	v := s.survey(ctx, glanceTimeout)
	if v.kafka.unreachable() != nil {
		v = s.survey(ctx, surveyTimeout)
	}
	return cmp.Or(v.kafka.unreachable(), s.compare(ctx, v))
}

// Await waits for a Mismatch to go away, since another process may be switching the installation to new clusters.
// It returns the Mismatch if instances are still alive on other clusters, or if ctx ends. It ignores other errors.
func (s Servers) Await(ctx context.Context) error {
	var watch rivalWatch
	var mismatch *Mismatch
	_ = retry.Poll(ctx, awaitInterval, func() (bool, error) { // the result is left in mismatch
		v := s.survey(ctx, glanceTimeout)
		found, _ := errors.AsType[*Mismatch](s.compare(ctx, v))
		if ctx.Err() == nil {
			mismatch = found
		}
		if found == nil || found.Mixed {
			return true, nil
		}
		rivals, _ := watch.check(ctx, s.DB, "", v.clusters(), found) // after an error, rivals is undecided and the polling continues
		return rivals == alive, nil
	})
	return asError(mismatch)
}

// RequireOneEngine returns a Mismatch if the engine's URLs lead to different clusters.
func RequireOneEngine(ctx context.Context, engine *search.Client) error {
	// A single URL needs no check. That matters, since the Query API's engine user may not be allowed to read cluster ids.
	if len(maps.Collect(engine.Nodes())) == 1 {
		return nil
	}
	return asError(Servers{Engine: engine}.survey(ctx, glanceTimeout).engine.mixed())
}

func asError(mismatch *Mismatch) error {
	if mismatch == nil {
		return nil
	}
	return mismatch
}

func (v surveys) clusters() state.Clusters {
	return state.Clusters{EngineCluster: v.engine.cluster(), KafkaCluster: v.kafka.cluster()}
}

func (v surveys) against(recorded state.Clusters) *Mismatch {
	return cmp.Or(v.engine.mixed(), v.kafka.mixed(), v.engine.other(recorded.EngineCluster), v.kafka.other(recorded.KafkaCluster))
}

// The compare method checks the surveyed ids against the recorded ids. It works even if the schema is missing or not migrated.
func (s Servers) compare(ctx context.Context, v surveys) error {
	installation, err := state.ReadInstallation(ctx, s.DB, s.Env)
	if err != nil && !errors.Is(err, sql.ErrNotInstalled) {
		return err
	}
	mismatch := v.against(installation.Clusters)
	if mismatch != nil || installation.ID == "" {
		return asError(mismatch)
	}
	if installation.EngineCluster == "" { // an installation from an earlier release has no cluster on record
		if err := s.findIndexes(ctx, v.engine); err != nil {
			return err
		}
	}
	// Two Kafka clusters that were set up from one configuration share an id, so also check that our topics are there.
	return s.findTopics(ctx, v.kafka)
}

func (s Servers) findIndexes(ctx context.Context, engine survey) error {
	known, err := state.IndexUUIDs(ctx, s.DB)
	if err != nil || len(known) == 0 || engine.cluster() == "" {
		return err
	}
	found, err := s.Engine.UUIDs(ctx, search.IndexPrefix(s.Env)+"*")
	if err != nil || hasAny(found, known) {
		return err
	}
	return engine.lacking("indexes")
}

func (s Servers) findTopics(ctx context.Context, kafka survey) error {
	known, err := state.TopicIDs(ctx, s.DB)
	if err != nil || len(known) == 0 || kafka.cluster() == "" {
		return err
	}
	found, err := s.Kafka.TopicIDs(ctx)
	if err != nil || hasAny(found, known) {
		return err
	}
	mismatch := kafka.lacking("topics")
	mismatch.proof = proofOfTopics
	return mismatch
}

func hasAny(idsByName map[string]string, ids []string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(idsByName)), func(id string) bool { return slices.Contains(ids, id) })
}
