package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// proofOfLife is how long a rival must go on beating to count as alive. That leaves the rival two beats in which to notice
// that its own cluster has been replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics replaces proofOfLife for a Kafka that has none of our topics. The topics may have been deleted, and only a
// leader records new topics. It allows 10 s for the lead to pass on, and 20 s for a call to Kafka.
const proofOfTopics = 30 * time.Second

// verdict is what is known of the rivals, which are the instances on other clusters.
type verdict int

const (
	undecided verdict = iota
	alive
	gone
)

// rivalWatch tells living rivals from killed rivals, by watching their beats. The age of the last beat is not enough,
// because every beat is old after an outage of the database.
type rivalWatch struct {
	since, last time.Time // the times of the first and the latest check, by the database's clock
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
	if rivals.Now.Sub(w.last) > state.BeatLasts { // the rivals may have been unable to beat, so the watch restarts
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
