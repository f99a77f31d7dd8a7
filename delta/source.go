package delta

import (
	"context"
	"time"

	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// Source is one way in which changes reach the outbox. The poller asks each at every pass.
// What writes to the outbox by itself, as capture does, needs no Source.
type Source interface {
	Fill(context.Context, Agenda) (Filled, error)
}

// Claimer is a Source that takes changes out of the shop's tables. The poller asks it only while
// the outbox is empty, so the backlog stays with the shop while Kafka is down.
type Claimer interface {
	Claim(context.Context, changes.Origin) (int, error)
}

// Agenda is what the poller knows at the start of a pass.
type Agenda struct {
	state.Due
	// LastPass marks the one further pass that is made once all that `wait` asked for has been published.
	LastPass bool
}

// Filled is the result of Source.Fill.
type Filled struct {
	Added bool      // the outbox may have new rows
	AsOf  time.Time // if set, changes since then may have gone unseen
}

// Sources returns those of a shop that has delta tables. With share, they are only read.
func Sources(db *sql.DB, share bool) []Source {
	var deltas Source = &ownDeltas{observer{db: db}}
	if share {
		deltas = &observer{db: db, shared: true}
	}
	return []Source{alarms{db}, &priceRules{db: db}, &secondLook{db: db}, &deadLetters{db: db}, &unknownSubjects{db: db}, deltas}
}

// MirrorSources returns those of a mirror, which writes its source's changes to the outbox by itself.
func MirrorSources(db *sql.DB) []Source {
	return []Source{alarms{db}, &priceRules{db: db}, &deadLetters{db: db}, &unknownSubjects{db: db}}
}

// alarms reports the entries whose offers, and the contracts whose terms, have started or ended.
type alarms struct{ db *sql.DB }

func (a alarms) Fill(ctx context.Context, agenda Agenda) (Filled, error) {
	if !agenda.Alarms {
		return Filled{}, nil
	}
	return Filled{Added: true}, changes.RingAlarms(ctx, a.db)
}

// choreInterval paces the work that no new change waits for.
const choreInterval = time.Second

// deadLetters reports again the dead letters whose retry is due.
type deadLetters struct {
	db   *sql.DB
	next time.Time
}

func (d *deadLetters) Fill(ctx context.Context, _ Agenda) (Filled, error) {
	if time.Now().Before(d.next) {
		return Filled{}, nil
	}
	d.next = time.Now().Add(choreInterval)
	return Filled{}, state.RetryDueDeadLetters(ctx, d.db)
}
