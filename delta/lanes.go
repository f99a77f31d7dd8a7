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
	liveRate     = 300  // ids a second; a higher rate is a feed or a backlog, and would clog the live lane
	liveBurst    = 1000 // ids; enough for several of the largest live transactions at once
	fixSize      = 5    // a transaction of up to this many ids counts as a fix by hand
	keptForFixes = 200  // the part of the budget that only fixes may use, so that they go live during a feed
)

// sortIntoLanes gives each change its lane, and merges similar changes in the bulk lane.
func (p *Poller) sortIntoLanes(page []changes.Change) []report {
	goesLive := p.admit(page)
	var live, bulk []report
	for _, change := range page {
		// `reindex` promises the live lane, and limits its own size.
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
		if change.Cause.Traits().FromScan && change.ReportedAt.Before(bulk[i].ReportedAt) { // keep the earliest time, so the latency stays an upper bound
			bulk[i].ReportedAt = change.ReportedAt
		}
	}
	return append(live, bulk...)
}

// admit picks the transactions for the live lane, smallest first, and adds large transactions to p.feeds.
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
		case traits[transaction].Rechecks, traits[transaction].Belated && size > fixSize: // these mostly repeat earlier reports
		case size <= fixSize || p.liveBudget.TokensAt(now) >= float64(size+keptForFixes):
			goesLive[transaction] = p.liveBudget.AllowN(now, size)
		}
	}
	return goesLive
}
