package consumer

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tidelta/internal/event"
	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
)

func TestEachFailureHasItsRemedy(t *testing.T) {
	one, two := []int64{1}, []int64{1, 2}
	unscannable, timeout, dropped := pgx.ScanArgError{Err: errors.New("NULL")}, &pgconn.PgError{Code: "57014"}, &pgconn.PgError{Code: "42P01"}
	for name, c := range map[string]struct {
		batch
		err  error
		want remedy
	}{
		"a pause":                        {batch{ids: two}, errPaused, awaitResume},
		"a server that is down":          {batch{ids: one}, &search.Error{}, tryAgain},
		"a bad value among several ids":  {batch{ids: two}, unscannable, split},
		"a bad value of one id":          {batch{ids: one}, unscannable, setAside},
		"too much data":                  {batch{ids: two}, fmt.Errorf("stock: %w", sql.ErrTooLarge), split},
		"a slow query for several ids":   {batch{ids: two}, timeout, split},
		"a late reply for several ids":   {batch{ids: two}, errTooOld, split},
		"one id that is late once":       {batch{ids: one}, errTooOld, tryAgain},
		"one id that is always late":     {batch{ids: one, overruns: maxOverruns - 1}, errTooOld, setAside},
		"a dropped table":                {batch{ids: two}, dropped, tryAgain},
		"a dropped table during a build": {batch{ids: two, run: "r"}, dropped, failRun},
	} {
		if got := c.noteFailure(c.err); got != c.want {
			t.Errorf("%s gets the remedy %d, want %d", name, got, c.want)
		}
	}
}

func TestOnlyAReplyThatNeverCameCountsAsUnanswered(t *testing.T) {
	young, old := batchAge{began: time.Now()}, batchAge{began: time.Now().Add(-time.Minute)}
	noReply, gateway := &search.Error{}, &search.Error{Status: http.StatusGatewayTimeout}
	if young.unanswered(noReply) || !old.unanswered(noReply) || !young.unanswered(gateway) || old.unanswered(&search.Error{Status: 429}) {
		t.Error("want a time-out of ours or of a proxy, and neither a refused connection nor an error of the engine")
	}
}

func TestHalvingEventsReachesEachIDOnce(t *testing.T) {
	var reached []int64
	all := []event.Event{{IDs: []int64{1, 2, 3}, Action: event.Next}, {IDs: []int64{4}, Action: event.Next}, {IDs: []int64{5, 6}, Action: event.Next}}
	err := eventsInHalves(all, func(events []event.Event) (bool, error) {
		if len(events) == 1 && len(events[0].IDs) == 1 {
			if events[0].Action != event.Next {
				t.Fatalf("halving ended at %+v", events)
			}
			reached = append(reached, events[0].IDs...)
		}
		return true, nil
	})
	testbed.Must(t, err)
	if !slices.Equal(reached, []int64{1, 2, 3, 4, 5, 6}) {
		t.Errorf("reached %v", reached)
	}
}

func TestRoundBuildsEachIDOnceForEachRun(t *testing.T) {
	batches := coalesce([]event.Event{{Kind: "a", IDs: []int64{3, 1}}, {Kind: "a", IDs: []int64{1}, Run: "r"}, {Kind: "a", IDs: []int64{2, 3}}})
	if len(batches) != 2 || !slices.Equal(batches[0].ids, []int64{1, 2, 3}) || batches[1].run != "r" {
		t.Errorf("the batches are %+v", batches)
	}
}
