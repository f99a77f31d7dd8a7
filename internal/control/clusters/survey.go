package clusters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// surveyTimeout is how long an address may take before it counts as down.
	surveyTimeout = 5 * time.Second
	// Once one address has answered, the rest get only stragglerTimeout, so that a dead address does not delay every check.
	stragglerTimeout = time.Second
)

// An asker returns the id of the cluster at one address.
type asker = func(context.Context) (string, error)

// A survey has the cluster id reported by each configured address of Kafka, or of the engine.
type survey struct {
	server, setting string
	clusters        map[string]string // the cluster id that each address gave
	failure         error             // why an address did not answer
}

func (s survey) ask(ctx context.Context, addresses map[string]asker) survey {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type answer struct {
		address, cluster string
		err              error
	}
	answers := make(chan answer)
	for address, ask := range addresses {
		go func() {
			cluster, err := ask(ctx)
			answers <- answer{address, cmp.Or(cluster, "without an id"), err}
		}()
	}
	s.clusters = map[string]string{}
	for range addresses {
		a := <-answers
		if a.err != nil {
			if errors.Is(a.err, context.Canceled) && len(s.clusters) > 0 {
				a.err = fmt.Errorf("%s does not answer in time", a.address)
			}
			s.failure = cmp.Or(s.failure, a.err)
			continue
		}
		if len(s.clusters) == 0 {
			time.AfterFunc(stragglerTimeout, cancel)
		}
		s.clusters[a.address] = a.cluster
	}
	return s
}

func (s survey) distinct() []string { return slices.Compact(slices.Sorted(maps.Values(s.clusters))) }

// The cluster method returns the id on which all the answers agree, or "".
func (s survey) cluster() string {
	if distinct := s.distinct(); len(distinct) == 1 {
		return distinct[0]
	}
	return ""
}

func (s survey) unanimousOr(last string) string {
	if s.failure != nil {
		return last
	}
	return cmp.Or(s.cluster(), last)
}

func (s survey) unreachable() error {
	if len(s.clusters) > 0 {
		return nil
	}
	return s.failure
}

func (s survey) mixed() *Mismatch {
	if len(s.distinct()) <= 1 {
		return nil
	}
	var listed []string
	for _, address := range slices.Sorted(maps.Keys(s.clusters)) {
		listed = append(listed, fmt.Sprintf("%s (%s)", address, s.clusters[address]))
	}
	return &Mismatch{survey: s, Mixed: true, text: fmt.Sprintf("%s leads to different clusters: %s", s.setting, strings.Join(listed, ", "))}
}

func (s survey) other(recorded string) *Mismatch {
	if recorded == "" || s.cluster() == "" || s.cluster() == recorded {
		return nil
	}
	return s.mismatch(fmt.Sprintf("its id is %s, not %s", s.cluster(), recorded))
}

func (s survey) lacking(what string) *Mismatch {
	mismatch := s.mismatch("it has none of the " + what)
	mismatch.lacksOurs = true
	return mismatch
}

func (s survey) mismatch(evidence string) *Mismatch {
	return &Mismatch{survey: s, proof: proofOfLife, text: fmt.Sprintf("%s leads to another cluster than the one that this installation uses (%s)", s.setting, evidence)}
}

type surveys struct{ engine, kafka survey }

func (s Servers) survey(ctx context.Context, timeout time.Duration) surveys {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	v := surveys{
		engine: survey{server: "the search engine", setting: "TIDELTA_SEARCH_URL"},
		kafka:  survey{server: "Kafka", setting: "TIDELTA_KAFKA_BROKERS"},
	}
	var asking sync.WaitGroup
	if s.Engine != nil {
		nodes := map[string]asker{}
		for url, node := range s.Engine.Nodes() {
			nodes[url] = node.Cluster
		}
		asking.Go(func() { v.engine = v.engine.ask(ctx, nodes) })
	}
	if s.Kafka != nil {
		asking.Go(func() { v.kafka = v.kafka.ask(ctx, s.Kafka.ClusterAskers()) })
	}
	asking.Wait()
	return v
}
