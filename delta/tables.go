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

// takeSize is the most rows that one statement takes from a delta table. The limit keeps the row locks brief.
const takeSize = 2000

// observeRests sets the pause after p.observe. That call reads both delta tables in full, so a slower call gets a longer pause.
var observeRests = map[Tables]background.Rest{
	// With OwnTables, p.observe reports only locked rows, which are rare. So it runs for about 1% of the time.
	OwnTables: {Least: time.Second, Factor: 100, Most: 5 * time.Second},
	// With SharedTables, p.observe finds every change, so it may run for a fifth of the time.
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

// observe reports delta rows without removing them. With SharedTables it reports every row. Otherwise it reports the locked rows:
// the poller cannot take those, but each may also stand for an earlier change that is already committed.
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
