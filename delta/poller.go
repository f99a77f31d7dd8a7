// Package delta turns what the shop reports into events.
//
//	poller.go   claims delta rows into the outbox, and gives them their second look
//	publish.go  takes the outbox to Kafka, fixing up bundles
//	lanes.go    tells feeds from small transactions
//	capture.go  installs the triggers that append to the outbox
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
)

const (
	// claimSize is the most delta rows that one transaction of ours takes.
	claimSize = 2000
	// The poller looks often while changes keep coming, and slows down when they stop.
	busyInterval, idleInterval, busyFor = 10 * time.Millisecond, 150 * time.Millisecond, 10 * time.Second
	// choreInterval paces the work that no new change waits for.
	choreInterval = time.Second
	// secondLookInterval gathers the transactions that end together into one second look.
	secondLookInterval = 250 * time.Millisecond
	watchInterval      = 20 * time.Second
)

// Poller follows the delta tables and the outbox. It keeps no watermark: LASTUPDATE is not the
// order of commits, so a row is new for as long as it is there.
type Poller struct {
	DB       *sql.DB
	Kafka    *producer.Producer
	Troubles *retry.Troubles
	Recorder *telemetry.Recorder
	// Share leaves the delta tables to another indexer, and only reads them.
	Share bool

	feeds                                   []int64 // transactions found to report many ids, until their rows are gone
	liveBudget                              *rate.Limiter
	observedFor                             int64 // the last request of `wait` for which standing rows were reported again
	lastChange, passBegan                   time.Time
	lookedAt                                time.Time // when the last look at the delta tables began
	nextChores, nextSecondLook, nextObserve time.Time
}

// Run polls until ctx ends.
func (p *Poller) Run(ctx context.Context) error {
	p.liveBudget = rate.NewLimiter(liveRate, liveBurst)
	for {
		if err := p.Troubles.Until(ctx, "poller", func() error { return p.poll(ctx) }); err != nil {
			return err
		}
		interval := idleInterval
		if time.Since(p.lastChange) < busyFor {
			interval = busyInterval
		}
		if err := retry.Sleep(ctx, interval); err != nil {
			return err
		}
	}
}

// Watch reports changes to the small tables, which write no delta rows, until ctx ends.
func (p *Poller) Watch(ctx context.Context) error {
	return p.DB.Repeat(ctx, sql.Watcher, p.Troubles, watchInterval, func(bool) error { return p.DB.CompareSmallTables(ctx) })
}

// poll publishes everything that is waiting. If `wait` has asked, it then says that it has.
func (p *Poller) poll(ctx context.Context) error {
	first, err := p.DB.Due(ctx)
	if err != nil {
		return err
	}
	for due, closing := first, first.Forced; !due.Paused; {
		more, err := p.pass(ctx, due)
		if err != nil {
			return err
		}
		if !more && closing {
			// A claim skips a row that has been locked since the last look at such rows.
			more, closing, p.nextObserve = true, false, time.Time{}
		}
		if !more {
			p.Recorder.Drained(event.Bulk, p.lookedAt)
			if first.Forced {
				return p.DB.Answer(ctx, sql.Poller, first.Asked)
			}
			return nil
		}
		if due, err = p.DB.Due(ctx); err != nil {
			return err
		}
		due.Forced = false // what it forces has been done
	}
	return nil
}

// pass serves the small transactions and then one page of the feeds, so that a price fix never
// waits for a whole feed. It reports whether it has left anything behind.
func (p *Poller) pass(ctx context.Context, due sql.Due) (more bool, err error) {
	if p.passBegan = time.Now(); !p.Share {
		p.lookedAt = p.passBegan
	}
	added, err := p.fillOutbox(ctx, due)
	if err != nil {
		return false, err
	}
	if more, err = p.advance(ctx, false, due.Outbox || added); err == nil && !more {
		p.Recorder.Drained(event.Live, p.lookedAt)
	}
	if err != nil || len(p.feeds) == 0 {
		return more, err
	}
	moreOfFeeds, err := p.advance(ctx, true, true)
	if !moreOfFeeds {
		p.feeds = nil
	}
	return more || moreOfFeeds, err
}

// advance publishes a page of the outbox. Only when that is empty does it claim, so the delta
// tables keep the backlog while Kafka is down.
func (p *Poller) advance(ctx context.Context, ofFeeds, outboxHasRows bool) (more bool, err error) {
	if outboxHasRows {
		if more, err := p.publishPage(ctx, ofFeeds); more || err != nil {
			return more, err
		}
	}
	if p.Share {
		return false, nil
	}
	claimed := 0
	for _, table := range sql.DeltaTables {
		count, err := p.DB.Claim(ctx, table, sql.Origin{Feeds: p.feeds, IsFeed: ofFeeds}, claimSize)
		if err != nil {
			return false, err
		}
		claimed += count
	}
	if claimed == 0 {
		return false, nil
	}
	more, err = p.publishPage(ctx, ofFeeds)
	return more || claimed >= claimSize, err
}

// fillOutbox adds the changes that come from anywhere but a claim, and reports whether it may have.
func (p *Poller) fillOutbox(ctx context.Context, due sql.Due) (added bool, err error) {
	now := time.Now()
	if due.Alarms {
		added = true
		if err := p.DB.RingAlarms(ctx); err != nil {
			return false, err
		}
	}
	if due.Held && (due.Forced || now.After(p.nextSecondLook)) {
		p.nextSecondLook = now.Add(secondLookInterval)
		released, err := p.DB.ReleaseHeld(ctx)
		if err != nil {
			return false, err
		}
		added = added || released
	}
	if now.After(p.nextChores) {
		p.nextChores = now.Add(choreInterval)
		if err := p.DB.RetryDueDeadLetters(ctx); err != nil {
			return false, err
		}
	}
	if due.Forced || now.After(p.nextObserve) {
		observed, err := p.observe(ctx, due.Forced && due.Asked != p.observedFor)
		if err == nil && due.Forced {
			p.observedFor = due.Asked
		}
		return added || observed, err
	}
	return added, nil
}

// observe reports the delta rows that we do not take: all of them when sharing, and otherwise
// those that an open transaction has locked, which may stand for a committed change too.
func (p *Poller) observe(ctx context.Context, again bool) (added bool, err error) {
	begun := time.Now()
	for _, table := range sql.DeltaTables {
		observed, err := p.DB.Observe(ctx, table, p.Share, again)
		if err != nil {
			return false, err
		}
		added = added || observed
	}
	rest := 4 * time.Since(begun) // it reads the whole table, which may be large
	if p.Share {
		p.lookedAt = begun
	} else {
		rest += choreInterval
	}
	p.nextObserve = time.Now().Add(rest)
	return added, nil
}
