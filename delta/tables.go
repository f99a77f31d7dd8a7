package delta

import (
	"context"
	"time"

	"tidelta/internal/background"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// Tables says how the poller treats the delta tables.
type Tables int

const (
	OwnTables    Tables = iota // the poller takes the rows
	SharedTables               // the poller only reads the rows, and another indexer removes them
	NoTables                   // the database is a mirror, which fills the outbox itself
)

// takeSize is the most rows that one statement takes from a delta table, which keeps their locks brief.
const takeSize = 2000

// observeRests grow with the work, because observe reads both delta tables in full.
var observeRests = map[Tables]background.Rest{
	// Only locked rows need this read, and they are rare, so it gets about a hundredth of the time.
	OwnTables: {Least: time.Second, Factor: 100, Most: 5 * time.Second},
	// Every change waits for this read, so it gets a fifth of the time.
	SharedTables: {Factor: 4},
}

func (p *Poller) takeRows(ctx context.Context, origin changes.Origin) (taken int, err error) {
	for _, table := range shop.DeltaTables {
		count, err := changes.Take(ctx, p.DB, table, origin, takeSize)
		if err != nil {
			return 0, err
		}
		taken += count
	}
	return taken, nil
}

// observe reports the delta rows that the poller does not take: every row of shared tables, and otherwise the locked
// rows. A row that an open transaction has locked may stand for a committed change too.
func (p *Poller) observe(ctx context.Context, due state.Due) (reported bool, err error) {
	began := time.Now()
	if p.Tables == NoTables || !due.Forced && began.Before(p.nextObserve) {
		return false, nil
	}
	isNewWait := due.Forced && due.Asked != p.observedWait
	for _, table := range shop.DeltaTables {
		added, err := changes.Observe(ctx, p.DB, table, p.Tables == SharedTables, isNewWait)
		if err != nil {
			return false, err
		}
		reported = reported || added
	}
	if isNewWait {
		p.observedWait = due.Asked
	}
	p.lastObserve, p.nextObserve = began, time.Now().Add(observeRests[p.Tables].After(time.Since(began)))
	return reported, nil
}
