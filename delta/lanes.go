package delta

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
)

const (
	liveRate     = 300  // the most ids a second for the live lane; a feed or a backlog would otherwise clog it
	liveBurst    = 1000 // the most ids that the live lane accepts at once; several times the limit for one transaction
	fixSize      = 5    // a transaction of up to this many ids is taken to be a manual fix
	keptForFixes = 200  // this much of liveBurst is reserved for manual fixes, so they get the live lane even during a feed
)

// sortIntoLanes assigns each change to the live or the bulk lane, and merges the bulk changes that are alike.
func (p *Poller) sortIntoLanes(page []changes.Change) []report {
	goesLive := p.admit(page)
	var live, bulk []report
	for _, change := range page {
		// `tidelta reindex` always gets the live lane, since MaxReindex already limits its size.
		if change.Cause.Traits().Asked || goesLive[change.Transaction] {
			live = append(live, report{change, event.Live})
			continue
		}
		i := slices.IndexFunc(bulk, func(r report) bool {
			return r.Subject == change.Subject && r.Action == change.Action && r.Cause == change.Cause && r.Changed == change.Changed
		})
		if i < 0 {
			bulk = append(bulk, report{change, event.Bulk})
			continue
		}
		bulk[i].Keys = append(bulk[i].Keys, change.Keys...)
		// Keep the earliest time, so that latency is never understated.
		if change.Cause.Traits().FromScan && change.ReportedAt.Before(bulk[i].ReportedAt) {
			bulk[i].ReportedAt = change.ReportedAt
		}
	}
	return append(live, bulk...)
}

// The admit method chooses the transactions for the live lane, smallest first.
// It adds any transaction with more than LiveLimit ids to p.feeds.
func (p *Poller) admit(page []changes.Change) map[int64]bool {
	sizes, traits := map[int64]int{}, map[int64]event.Traits{}
	for _, change := range page {
		sizes[change.Transaction] += len(change.Keys)
		traits[change.Transaction] = change.Cause.Traits()
	}
	goesLive, now := map[int64]bool{}, time.Now()
	for _, transaction := range slices.SortedFunc(maps.Keys(sizes), func(a, b int64) int { return cmp.Compare(sizes[a], sizes[b]) }) {
		switch size := sizes[transaction]; {
		case slices.Contains(p.feeds, transaction):
		case size > dependents.LiveLimit:
			p.feeds = append(p.feeds, transaction)
		// Rechecks and the sweep (Belated) mostly find changes that were already reported, so they take the bulk lane.
		case traits[transaction].Rechecks, traits[transaction].Belated && size > fixSize:
		case size <= fixSize || p.liveBudget.TokensAt(now) >= float64(size+keptForFixes):
			goesLive[transaction] = p.liveBudget.AllowN(now, size)
		}
	}
	return goesLive
}
