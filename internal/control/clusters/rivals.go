package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// proofOfLife is how long an instance that uses another cluster must keep sending heartbeats before it counts as alive.
// It lasts two heartbeats, which gives that instance time to notice if its own cluster has been replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics is used instead of proofOfLife if this instance's Kafka has none of tidelta's topics. The cluster may be the right
// one, with its topics deleted. The other instances then need time to elect a leader (10 s), and the leader needs time to ask
// Kafka for the new topics and record them (20 s).
const proofOfTopics = 30 * time.Second

// A verdict says whether any tidelta instance that uses a different Kafka or engine cluster is still alive.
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
