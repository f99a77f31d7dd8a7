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
	OwnTables    Tables = iota // the poller reads the rows and removes them
	SharedTables               // the poller only reads the rows, and another indexer removes them
	NoTables                   // the database is a mirror, which fills the outbox itself
)

// takeSize is the most rows that one statement takes from a delta table. The limit keeps the row locks brief.
const takeSize = 2000

// observeRests sets the pause after p.observe. That call reads both delta tables in full, so a slower call gets a longer pause.
var observeRests = map[Tables]background.Rest{
	// With OwnTables, p.observe reports only locked rows, which are rare. So long pauses limit it to about 1% of the time.
	OwnTables: {Least: time.Second, Factor: 100, Most: 5 * time.Second},
	// With SharedTables, p.observe must find every change. So the pauses are short, and it runs up to 20% of the time.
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

// The observe method reports delta rows without removing them. With SharedTables it reports every row. With OwnTables it reports
// only the rows that an open transaction has locked. The poller cannot remove such a row yet, but the row may also stand for
// an earlier, committed change, which should not have to wait.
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
