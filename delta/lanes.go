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
	// The live lane takes this many ids a second, and this many at once. The rest is a feed that
	// commits in small batches, or what piled up while we were down.
	liveRate, liveBurst = 300, 1000
	// Only a transaction of up to fixSize ids may use the last of the budget, so that a price fix
	// still goes live during such a feed.
	fixSize, keptForFixes = 5, 200
)

// sortIntoLanes notes which transactions are feeds, and merges what goes to the bulk lane.
func (p *Poller) sortIntoLanes(page []changes.Change) []report {
	goesLive := p.admit(page)
	var live, bulk []report
	for _, change := range page {
		// `reindex` promises the live lane, and limits its own size.
		if traits := change.Cause.Traits(); traits.Asked || goesLive[change.Transaction] && !traits.Rechecks {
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
		if change.Cause.Traits().FromScan && change.ReportedAt.Before(bulk[i].ReportedAt) { // so that it stays a bound for all
			bulk[i].ReportedAt = change.ReportedAt
		}
	}
	return append(live, bulk...)
}

// admit picks the transactions that go live, the smallest first.
func (p *Poller) admit(page []changes.Change) map[int64]bool {
	sizes, belated := map[int64]int{}, map[int64]bool{}
	for _, change := range page {
		sizes[change.Transaction] += len(change.Keys)
		belated[change.Transaction] = change.Cause.Traits().Belated
	}
	goesLive, now := map[int64]bool{}, time.Now()
	for _, transaction := range slices.SortedFunc(maps.Keys(sizes), func(a, b int64) int { return cmp.Compare(sizes[a], sizes[b]) }) {
		switch size := sizes[transaction]; {
		case slices.Contains(p.feeds, transaction):
		case size > dependents.LiveLimit:
			p.feeds = append(p.feeds, transaction)
		case size > fixSize && belated[transaction]: // it would hold up fresher changes
		case size <= fixSize || p.liveBudget.TokensAt(now) >= float64(size+keptForFixes):
			goesLive[transaction] = p.liveBudget.AllowN(now, size)
		}
	}
	return goesLive
}
