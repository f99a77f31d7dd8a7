package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// An instance on another cluster counts as alive once it has sent heartbeats for proofOfLife. That is two heartbeats: time for the
// instance to notice if its own cluster has been replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics replaces proofOfLife if our Kafka has none of tidelta's topics. The topics may simply have been deleted. The other
// instances then need a leader to record new ones: 10 s for the election, and 20 s for the leader's request to Kafka.
const proofOfTopics = 30 * time.Second

// A verdict says whether any instance on other clusters is still alive.
type verdict int

const (
	undecided verdict = iota
	alive
	gone
)

// rivalWatch follows the heartbeats of instances on other clusters over time. One check is not enough, because a database outage
// makes every heartbeat look old.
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
	// A long gap between checks may be a database outage, which also blocked the heartbeats. So restart the watch.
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
