package delta

import (
	"context"
	"testing"
	"time"

	"tidelta/internal/retry"
	"tidelta/internal/telemetry"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// largeFeed simulates a delta table with so many feed rows that each query for small transactions is slow.
type largeFeed struct{ pages, looks int }

func (f *largeFeed) take(ctx context.Context, origin changes.Origin) (int, error) {
	if !origin.IsFeed {
		f.looks++
		return 0, retry.Sleep(ctx, 300*time.Millisecond)
	}
	if f.pages == 0 {
		return 0, nil
	}
	f.pages--
	return takeSize, nil
}

func TestAFeedIsNotReadPastForEachOfItsPages(t *testing.T) {
	db, err := shop.Open(t.Context(), sql.Config{URL: testbed.NewDatabase(t, testbed.Sample()).URL})
	testbed.Must(t, err)
	defer db.Close()
	testbed.Must(t, db.Migrate(t.Context(), "auth"))

	const pages = 20
	feed := &largeFeed{pages: pages}
	recorder := telemetry.New(t.Context(), telemetry.Config{}, db, nil)
	p := Poller{DB: db, Recorder: recorder, Tables: NoTables, take: feed.take, feeds: []int64{1}}
	for more := true; more; {
		more, err = p.pass(t.Context(), state.Due{})
		testbed.Must(t, err)
	}
	if feed.pages > 0 || feed.looks >= pages {
		t.Errorf("%d of %d pages are left, after %d looks for small transactions", feed.pages, pages, feed.looks)
	}
}
