package delta

import (
	"testing"

	"golang.org/x/time/rate"

	"tidelta/internal/event"
	"tidelta/sql/changes"
)

func TestAFixGoesLiveWhileAFeedOfSmallBatchesOverflows(t *testing.T) {
	p := &Poller{liveBudget: rate.NewLimiter(0, liveBurst)} // the rate limiter never refills, so the test does not depend on timing
	admitted := func(transaction int64, size int) bool {
		return p.admit([]changes.Change{{Transaction: transaction, Keys: make([]int64, size)}})[transaction]
	}
	batches := 0
	for transaction := range int64(100) {
		if admitted(transaction, 50) {
			batches++
		}
	}
	if want := (liveBurst - keptForFixes) / 50; batches != want || !admitted(100, 1) {
		t.Errorf("%d batches went live, want %d and then the fix", batches, want)
	}
}

func TestARecheckGoesToTheBulkLaneAndSparesTheLiveBudget(t *testing.T) {
	p := &Poller{liveBudget: rate.NewLimiter(0, liveBurst)}
	reports := p.sortIntoLanes([]changes.Change{{Transaction: 1, Cause: event.CauseRecheck, Keys: []int64{420}}})
	if len(reports) != 1 || reports[0].lane != event.Bulk || p.liveBudget.Tokens() != liveBurst {
		t.Errorf("the reports are %+v, and %v of the budget is left", reports, p.liveBudget.Tokens())
	}
}

func TestOnlyTheSmallestFindsOfTheSweepGoLive(t *testing.T) {
	p := &Poller{liveBudget: rate.NewLimiter(0, liveBurst)}
	goesLive := p.admit([]changes.Change{
		{Transaction: 1, Cause: event.CauseSweep, Keys: make([]int64, fixSize)},
		{Transaction: 2, Cause: event.CauseSweep, Keys: make([]int64, fixSize+1)},
		{Transaction: 3, Cause: event.CauseDelta, Keys: make([]int64, fixSize+1)},
	})
	if !goesLive[1] || goesLive[2] || !goesLive[3] {
		t.Errorf("these go live: %v, want 1 and 3", goesLive)
	}
}
