package clusters

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/state"
)

// proofOfLife is how long into a watch a rival must still beat. That leaves it two beats in which to notice that
// its own cluster has been replaced too.
const proofOfLife = 6 * time.Second

// proofOfTopics takes the place of proofOfLife for a Kafka that has none of our topics. They may have been deleted, and
// only a leader records new ones. That leaves 10 s for the lead to pass on, and 20 s for a call to Kafka.
const proofOfTopics = 30 * time.Second

// verdict is what is known of the rivals, which are the instances on other clusters.
type verdict int

const (
	undecided verdict = iota
	alive
	gone
)

// rivalWatch tells living rivals from those that were killed. The age of a last beat does not: after an outage of
// the database, every beat is old.
type rivalWatch struct {
	since, last time.Time // of the first and the latest look, by the database's clock
}

func (w *rivalWatch) look(ctx context.Context, db *sql.DB, me string, mine state.Clusters, mismatch *Mismatch) (verdict, error) {
	rivals, err := state.ReadRivals(ctx, db, me, mine, mismatch.lacksOurs)
	if err != nil {
		*w = rivalWatch{}
		return undecided, err
	}
	return w.judge(rivals, mismatch.proof), nil
}

func (w *rivalWatch) judge(rivals state.Rivals, proof time.Duration) verdict {
	if rivals.Now.Sub(w.last) > state.BeatLasts { // the database may have been away for the rivals too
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
