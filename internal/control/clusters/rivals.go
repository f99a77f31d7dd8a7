package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// proofOfLife is how long an instance that uses a different Kafka or search cluster must keep sending heartbeats before we count
// it as alive. The delay gives that instance two heartbeats in which to notice that its own cluster has been replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics is used instead of proofOfLife if our Kafka has none of tidelta's topics. The topics may simply have
// been deleted, and then the other instances need a leader to record new ones. So allow 10 s to elect a leader, and 20 s
// for its request to Kafka.
const proofOfTopics = 30 * time.Second

// verdict says whether any instance that uses different Kafka or search clusters is still alive.
type verdict int

const (
	undecided verdict = iota
	alive
	gone
)

// rivalWatch decides whether any tidelta instance is still running against different Kafka or search clusters. It watches their
// heartbeats over time. One look at the last heartbeat is not enough, because all heartbeats are old after a database outage.
type rivalWatch struct {
	since, last time.Time // the first and the latest check, by the database's clock
}

func (w *rivalWatch) check(ctx context.Context, db *sql.DB, me string, mine state.Clusters, mismatch *Mismatch) (verdict, error) {
	rivals, err := state.ReadRivals(ctx, db, me, mine, mismatch.lacksOurs)
	if err != nil {
		*w = rivalWatch{}
		return undecided, err
	}
	return w.judge(rivals, mismatch.proof), nil
}

func (w *rivalWatch) judge(rivals state.Rivals, proof time.Duration) verdict {
	// A long gap between our checks may be a database outage, which also blocked the others' heartbeats. So restart the watch.
	if rivals.Now.Sub(w.last) > state.BeatLasts {
		w.since = rivals.Now
	}
	w.last = rivals.Now
	switch {
	case rivals.LastBeat == nil:
		return gone
	case rivals.Now.Sub(w.since) > state.BeatLasts && rivals.Now.Sub(*rivals.LastBeat) > state.BeatLasts:
		return gone
	case rivals.LastBeat.Sub(w.since) > proof:
		return alive
	}
	return undecided
}
