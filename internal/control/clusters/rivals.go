package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// proofOfLife is how long an instance on another cluster must keep sending heartbeats to count as alive. That gives it
// two heartbeats to notice that its own cluster was replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics replaces proofOfLife if Kafka has none of our topics. They may have been deleted, and only a leader
// records new topics. It allows 10 s for an election, and 20 s for a call to Kafka.
const proofOfTopics = 30 * time.Second

// verdict says whether instances are alive on other clusters.
type verdict int

const (
	undecided verdict = iota
	alive
	gone
)

// rivalWatch watches heartbeats to see whether instances on other clusters are alive. The last heartbeat's age is not
// enough, because every heartbeat is old after a database outage.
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
	if rivals.Now.Sub(w.last) > state.BeatLasts { // the database may have been down for the rivals too, so start again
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
