package delta

import (
	"testing"

	"golang.org/x/time/rate"

	"tidelta/sql/changes"
)

func TestAFixGoesLiveWhileAFeedOfSmallBatchesOverflows(t *testing.T) {
	p := &Poller{liveBudget: rate.NewLimiter(0, liveBurst)} // it never refills, so time plays no part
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
