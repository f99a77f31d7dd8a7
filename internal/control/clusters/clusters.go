// Package clusters keeps an installation on one engine cluster and one Kafka cluster. They are known by their ids, so
// any address of the same cluster will do.
//
//	survey.go    asks each address in the settings for its cluster
//	clusters.go  compares the answers with the installation's record
//	rivals.go    finds out whether instances are alive on other clusters
//	member.go    lets an instance in, moves the installation, and stops the work of an instance that has strayed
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
	// glanceTimeout bounds a check by a command that can do without the servers.
	glanceTimeout = time.Second
	// awaitInterval is how often Await looks again.
	awaitInterval = 500 * time.Millisecond
)

// Mismatch means that a setting leads to a cluster that is not the installation's.
type Mismatch struct {
	// Mixed is set if its addresses disagree with each other.
	Mixed bool

	survey survey
	// lacksOurs is set if the cluster is known to be another only by what it holds. Every instance is then a rival.
	lacksOurs bool
	// proof is how long into a watch a rival must still beat, to count as alive on another cluster.
	proof time.Duration
	text  string
}

func (m *Mismatch) Error() string { return m.text + ": " + m.Advice() }

// Problem is the error without its advice.
func (m *Mismatch) Problem() string { return m.text }

// Advice says what to do.
func (m *Mismatch) Advice() string {
	if m.Mixed {
		return "list the addresses of one cluster, and restart"
	}
	return "correct the setting. To move, stop every instance and then start them with the new setting, which rebuilds the indexes"
}

// Servers are the clients that a process has opened. Kafka or the engine may be nil, and is then left out.
type Servers struct {
	Env    string
	DB     *sql.DB
	Kafka  *producer.Producer
	Engine *search.Client
}

// Check returns a Mismatch if an address answers for the wrong cluster. It passes over those that do not answer.
func (s Servers) Check(ctx context.Context) error { return s.compare(ctx, s.look(ctx)) }

// Glance is Check for a command that needs neither server, and so does not wait long for them.
func (s Servers) Glance(ctx context.Context) error { return s.compare(ctx, s.glance(ctx)) }

func (s Servers) glance(ctx context.Context) view { return s.lookWithin(ctx, glanceTimeout) }

// Confirm is Glance for a command that has relied on Kafka, and so fails if that does not answer.
func (s Servers) Confirm(ctx context.Context) error {
	v := s.glance(ctx)
	if v.kafka.unreachable() != nil {
		v = s.look(ctx)
	}
	return cmp.Or(v.kafka.unreachable(), s.compare(ctx, v))
}

// Await waits out a Mismatch while the installation may be moving to those clusters. It returns it if instances prove
// to be alive on others, or ctx ends. It leaves every other failure to the caller's own work.
func (s Servers) Await(ctx context.Context) error {
	var watch rivalWatch
	var mismatch *Mismatch
	_ = retry.Poll(ctx, awaitInterval, func() (bool, error) { // mismatch says how it ended
		v := s.glance(ctx)
		found, _ := errors.AsType[*Mismatch](s.compare(ctx, v))
		if ctx.Err() == nil {
			mismatch = found
		}
		if found == nil || found.Mixed {
			return true, nil
		}
		rivals, _ := watch.look(ctx, s.DB, "", v.clusters(), found) // undecided after an error
		return rivals == alive, nil
	})
	return asError(mismatch)
}

// RequireOneEngine returns a Mismatch if the URLs of an engine answer for different clusters. It needs no database.
func RequireOneEngine(ctx context.Context, engine *search.Client) error {
	if len(maps.Collect(engine.Nodes())) == 1 { // the Query API's user may lack the right to ask
		return nil
	}
	return asError(Servers{Engine: engine}.glance(ctx).engine.mixed())
}

func asError(mismatch *Mismatch) error {
	if mismatch == nil {
		return nil
	}
	return mismatch
}

func (v view) clusters() state.Clusters {
	return state.Clusters{EngineCluster: v.engine.cluster(), KafkaCluster: v.kafka.cluster()}
}

func (v view) against(recorded state.Clusters) *Mismatch {
	return cmp.Or(v.engine.mixed(), v.kafka.mixed(), v.engine.other(recorded.EngineCluster), v.kafka.other(recorded.KafkaCluster))
}

// compare also works on a schema that is missing or not yet migrated.
func (s Servers) compare(ctx context.Context, v view) error {
	installation, err := state.ReadInstallation(ctx, s.DB, s.Env)
	if err != nil && !errors.Is(err, sql.ErrNotInstalled) {
		return err
	}
	mismatch := v.against(installation.Clusters)
	if mismatch != nil || installation.ID == "" {
		return asError(mismatch)
	}
	if installation.EngineCluster == "" { // earlier releases recorded no cluster
		if err := s.findIndexes(ctx, v.engine); err != nil {
			return err
		}
	}
	// Kafka's id is chosen by whoever formats its disks, so two clusters that were made from one recipe share it.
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
