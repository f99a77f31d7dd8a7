// Package delta turns what the shop reports into events.
//
//	poller.go   has each source fill the outbox, and empties it
//	source.go   the sources: the delta tables, the second filled, alarms, dead letters
//	publish.go  takes the outbox to Kafka, fixing up bundles
//	pace.go     how long the poller rests
//	lanes.go    tells feeds from small transactions
//	capture.go  installs the triggers that append to the outbox
//	sweep/      finds the changes that nobody reported
//	request.go  serves `reindex` and `replay`
package delta

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"tidelta/internal/event"
	"tidelta/internal/retry"
	"tidelta/internal/telemetry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

const (
	// claimSize is the most delta rows that one transaction of ours takes.
	claimSize = 2000
	// longestFeedTurn is the longest that feeds are served between two looks for small transactions.
	longestFeedTurn = time.Second
)

// Poller follows the delta tables and the outbox. It keeps no watermark: LASTUPDATE is not the
// order of commits, so a row is new for as long as it is there.
type Poller struct {
	DB       *sql.DB
	Kafka    *producer.Producer
	Retries  *retry.Tracker
	Recorder *telemetry.Recorder
	Sources  []Source
	// Woken ends the poller's rest.
	Woken <-chan struct{}
	// Wake is told of the leader's other loops that have been asked for a round.
	Wake func(...state.Loop)

	feeds      []int64 // transactions found to report many ids, until their rows are gone
	liveBudget *rate.Limiter
	pace       pace
	passBegan  time.Time
	readUpTo   time.Time // every source has been read at least up to this time
}

// Run polls until ctx ends.
func (p *Poller) Run(ctx context.Context) error {
	p.liveBudget = rate.NewLimiter(liveRate, liveBurst)
	for {
		if err := p.Retries.Until(ctx, "poller", func() error { return p.timedPoll(ctx) }); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-p.Woken:
		case <-time.After(p.pace.rest()):
		}
	}
}

// timedPoll polls, and notes the cost if it found nothing.
func (p *Poller) timedPoll(ctx context.Context) error {
	begun := time.Now()
	if err := p.poll(ctx); err != nil || p.pace.lastChange.After(begun) {
		return err
	}
	ended := time.Now()
	var err error
	if ended.Sub(begun) > 2*cheapPoll { // the network may be to blame
		_, err = p.DB.Now(ctx)
	}
	p.pace.foundNothing(ended.Sub(begun), time.Since(ended))
	return err
}

func (p *Poller) readDue(ctx context.Context) (state.Due, error) {
	due, err := state.ReadDue(ctx, p.DB)
	p.Wake(due.Others...)
	return due, err
}

// poll publishes everything that is waiting. If `wait` has asked for that, it then answers.
func (p *Poller) poll(ctx context.Context) error {
	first, err := p.readDue(ctx)
	if err != nil {
		return err
	}
	for agenda, lastPassMade := (Agenda{Due: first}), !first.Forced; !agenda.Paused; {
		more, err := p.pass(ctx, agenda)
		if err != nil {
			return err
		}
		if agenda.LastPass = !more && !lastPassMade; agenda.LastPass {
			more, lastPassMade = true, true
		}
		if !more {
			p.Recorder.Drained(event.Bulk, p.readUpTo)
			if first.Forced {
				return state.Answer(ctx, p.DB, state.Poller, first.Asked)
			}
			return nil
		}
		if agenda.Due, err = p.readDue(ctx); err != nil {
			return err
		}
		agenda.Forced = false // what it forces has been done
	}
	return nil
}

// pass serves the small transactions and then the feeds for about as long, so that a price fix never
// waits for a whole feed. It reports whether it has left anything behind.
func (p *Poller) pass(ctx context.Context, agenda Agenda) (more bool, err error) {
	p.passBegan = time.Now()
	p.readUpTo = p.passBegan
	for _, source := range p.Sources {
		filled, err := source.Fill(ctx, agenda)
		if err != nil {
			return false, err
		}
		agenda.Outbox = agenda.Outbox || filled.Added
		if !filled.AsOf.IsZero() && filled.AsOf.Before(p.readUpTo) {
			p.readUpTo = filled.AsOf
		}
	}
	if more, err = p.advance(ctx, false, agenda.Outbox); err == nil && !more {
		p.Recorder.Drained(event.Live, p.readUpTo)
	}
	if err != nil || len(p.feeds) == 0 {
		return more, err
	}
	// Looking for small transactions reads past every row of the feeds. If that were done for each of
	// their pages, a feed's time would grow with the square of its size.
	moreOfFeeds, err := p.advanceFeeds(ctx, min(time.Since(p.passBegan), longestFeedTurn))
	return more || moreOfFeeds, err
}

// advanceFeeds publishes one page of the feeds, and more until a time has passed.
func (p *Poller) advanceFeeds(ctx context.Context, turn time.Duration) (more bool, err error) {
	for ends := time.Now().Add(turn); ; {
		if more, err = p.advance(ctx, true, true); !more {
			p.feeds = nil
		}
		if !more || err != nil || time.Now().After(ends) {
			return more, err
		}
	}
}

// advance publishes a page of the outbox. Only when that is empty does it claim, so the delta
// tables keep the backlog while Kafka is down.
func (p *Poller) advance(ctx context.Context, ofFeeds, outboxHasRows bool) (more bool, err error) {
	if outboxHasRows {
		if more, err := p.publishPage(ctx, ofFeeds); more || err != nil {
			return more, err
		}
	}
	claimed := 0
	for _, source := range p.Sources {
		if claimer, ok := source.(Claimer); ok {
			count, err := claimer.Claim(ctx, changes.Origin{Feeds: p.feeds, IsFeed: ofFeeds})
			if err != nil {
				return false, err
			}
			claimed += count
		}
	}
	if claimed == 0 {
		return false, nil
	}
	more, err = p.publishPage(ctx, ofFeeds)
	return more || claimed >= claimSize, err
}
