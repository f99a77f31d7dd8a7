// Package delta turns the shop's reports of changes into events, by way of the outbox.
//
//	poller.go   the loop that fills the outbox and empties it
//	tables.go   takes or reads the rows of the delta tables
//	chores.go   periodic tasks: start and end times, price rules, second looks, dead letters, unrecognised outbox rows
//	publish.go  turns outbox rows into events
//	lanes.go    tells feeds from small transactions
//	pace.go     how long the poller sleeps between polls
//	capture.go  installs the triggers that write to the outbox
//	request.go  serves `tidelta reindex` and `tidelta replay`
package delta

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"tidelta/internal/background"
	"tidelta/internal/event"
	"tidelta/internal/telemetry"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/state"
)

// longestFeedTurn bounds how long a small transaction waits while feeds are published.
const longestFeedTurn = time.Second

// Poller publishes delta and outbox rows to Kafka. It does not resume from the highest LASTUPDATE that it has read.
// That would miss rows, because a later commit can have an earlier LASTUPDATE.
type Poller struct {
	DB       *sql.DB
	Kafka    *producer.Producer
	Recorder *telemetry.Recorder
	Tables   Tables
	// Wake wakes the leader's other loops when `tidelta wait` has asked them to run.
	Wake func(...state.Loop)

	take           func(context.Context, changes.Origin) (int, error) // nil unless the poller owns the delta tables
	chores         []*chore
	noticesCleared bool    // the last check found no unknown subject in the outbox, and cleared the warnings about such subjects
	feeds          []int64 // the large transactions that still have rows to publish
	liveBudget     *rate.Limiter
	pace           pace

	lastObserve, nextObserve time.Time
	observedWait             int64 // the number of the last `tidelta wait` request for which p.observe has run

	passBegan time.Time
	readUpTo  time.Time // the poller has read every change that was reported before this time
}

// Job returns the poller's loop. A signal on `bell` starts the next poll early.
func (p *Poller) Job(bell background.Bell) background.Job {
	if p.Tables == OwnTables {
		p.take = p.takeRows
	}
	p.chores = p.newChores()
	p.liveBudget = rate.NewLimiter(liveRate, liveBurst)
	return background.Job{Name: "poller", Turn: p.timedPoll, Rest: &p.pace, Wake: bell}
}

func (p *Poller) timedPoll(ctx context.Context) (err error) {
	began := time.Now()
	if err := p.poll(ctx); err != nil || p.pace.lastChange.After(began) {
		return err
	}
	ended := time.Now()
	if ended.Sub(began) > 2*cheapPoll { // the poll was slow, so measure the network latency with a trivial query
		_, err = p.DB.Now(ctx)
	}
	p.pace.foundNothing(ended.Sub(began), time.Since(ended))
	return err
}

func (p *Poller) readDue(ctx context.Context) (state.Due, error) {
	due, err := state.ReadDue(ctx, p.DB)
	p.Wake(due.Others...)
	return due, err
}

// poll publishes every reported change that is waiting, and then answers any `tidelta wait` request made before the poll began.
func (p *Poller) poll(ctx context.Context) error {
	first, err := p.readDue(ctx)
	if err != nil {
		return err
	}
	for due, needsLastPass := first, first.Forced; !due.Paused; {
		more, err := p.pass(ctx, due)
		switch {
		case err != nil:
			return err
		case more:
		case needsLastPass:
			// The poller cannot remove locked delta rows. Make one more pass, in which p.observe reports them without removing them.
			needsLastPass = false
			p.nextObserve = time.Time{}
		default:
			p.Recorder.Drained(event.Bulk, p.readUpTo)
			if !first.Forced {
				return nil
			}
			return state.Answer(ctx, p.DB, state.Poller, first.Asked)
		}
		due, err = p.readDue(ctx)
		if err != nil {
			return err
		}
		due.Forced = false // a `tidelta wait` request forces the chores to run in the first pass only
	}
	return nil
}

// pass publishes small transactions, then spends about as long on feeds, so that a small change never waits for a whole feed.
func (p *Poller) pass(ctx context.Context, due state.Due) (more bool, err error) {
	p.passBegan = time.Now()
	for _, chore := range p.chores {
		reported, err := chore.runIfDue(ctx, due)
		if err != nil {
			return false, err
		}
		due.Outbox = due.Outbox || reported
	}
	observed, err := p.observe(ctx, due)
	if err != nil {
		return false, err
	}
	p.readUpTo = p.passBegan
	if p.Tables == SharedTables && p.lastObserve.Before(p.passBegan) {
		p.readUpTo = p.lastObserve
	}
	more, err = p.advance(ctx, false, due.Outbox || observed)
	if err != nil {
		return false, err
	}
	if !more {
		p.Recorder.Drained(event.Live, p.readUpTo)
	}
	// Publish several pages of feed rows at a time. Checking for small transactions is costly, because it scans all the feed rows.
	for turnEnds := time.Now().Add(min(time.Since(p.passBegan), longestFeedTurn)); len(p.feeds) > 0; {
		moreOfFeeds, err := p.advance(ctx, true, true)
		if !moreOfFeeds {
			p.feeds = nil
		}
		if err != nil || time.Now().After(turnEnds) {
			return more || moreOfFeeds, err
		}
	}
	return more, nil
}

// advance publishes one page of outbox rows, from feeds or from small transactions. It takes more delta rows only once the outbox
// is empty, so that the backlog stays in the delta tables while Kafka is down.
func (p *Poller) advance(ctx context.Context, ofFeeds, outboxHasRows bool) (more bool, err error) {
	if outboxHasRows {
		if more, err := p.publishPage(ctx, ofFeeds); more || err != nil {
			return more, err
		}
	}
	if p.take == nil {
		return false, nil
	}
	taken, err := p.take(ctx, changes.Origin{Feeds: p.feeds, IsFeed: ofFeeds})
	if err != nil || taken == 0 {
		return false, err
	}
	more, err = p.publishPage(ctx, ofFeeds)
	return more || taken >= takeSize, err
}
