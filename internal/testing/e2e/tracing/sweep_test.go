package tracing

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/telemetry/history"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// The unreported function commits SQL on a new connection, and then closes the connection. Closing flushes PostgreSQL's write
// counters, which the sweep reads.
func unreported(s *e2e.Shop, t *testing.T, change string) {
	t.Helper()
	conn := testbed.Connect(t, s.URL)
	_, err := conn.Exec(t.Context(), change)
	testbed.Must(t, err)
	testbed.Must(t, conn.Close(t.Context()))
}

func TestWhatTheSweepFindsIsToldTruly(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	// The sweep is on. Healing rests for an hour after its first pass, so only the sweep can find unreported changes.
	shop.Set("TIDELTA_HEAL_RATE", "", "TIDELTA_HEAL_REST", "1h", "TIDELTA_SWEEP", "")
	instance := shop.Start()
	shop.Wait()
	e2e.Eventually(t, "healing rests", func() bool { return shop.Int("SELECT passes FROM tidelta.healing") > 0 })

	t.Run("its latency is an upper bound, and has a metric of its own", func(t *testing.T) {
		s := shop.In(t)
		unreported(s, t, "UPDATE catentdesc SET name = 'Unreported' WHERE catentry_id = 300")
		committed := time.Now()
		change := awaitChange(s, t, "TENT", func(c history.Change) bool { return c.Cause == event.CauseSweep })
		if change.BeganAt.After(committed) || change.Basis != "last-scan" {
			t.Errorf("a change that was committed by %s is counted from %s (%s)", committed.UTC(), change.BeganAt, change.Basis)
		}
		if text := s.Must("trace", "TENT"); !strings.Contains(text, "searchable after at most") || !strings.Contains(text, "sweep's last scan") {
			t.Errorf("trace says:\n%s", text)
		}
		page := scrape(t, instance)
		if !regexp.MustCompile(`tidelta_sweep_latency_seconds_count{type="product"} [1-9]`).MatchString(page) ||
			!strings.Contains(page, `tidelta_latency_seconds_count{lane="live",type="product"} 0`) {
			t.Errorf("the metrics have %q", regexp.MustCompile(`.*latency_seconds_count.*product.*`).FindAllString(page, -1))
		}
	})

	// changesSince lists an entry's changes after the given time. It first waits until all pending changes
	// are saved in the history.
	changesSince := func(s *e2e.Shop, t *testing.T, sku string, since time.Time) []history.Change {
		s.Wait()
		// The history is saved in order, so make one more change and wait for that change to be saved.
		waited := time.Now()
		s.Change(e2e.EntryRow(502, "U"))
		awaitChange(s, t, "502", func(c history.Change) bool { return c.SearchableAt.After(waited) })
		var trails []history.Trail
		testbed.Must(t, json.Unmarshal([]byte(s.Must("trace", sku, "--last", "10", "--json")), &trails))
		return slices.DeleteFunc(trails[0].Changes, func(c history.Change) bool { return c.SearchableAt.Before(since) })
	}
	awaitReport := func(s *e2e.Shop, t *testing.T, cause event.Cause, since time.Time) {
		e2e.Eventually(t, string(cause)+" has reported the stove", func() bool {
			return slices.ContainsFunc(s.Events(index.Product, event.Live, since), func(e event.Event) bool {
				return e.Cause == cause && slices.Contains(e.IDs, 420)
			})
		})
	}

	t.Run("a change that has a delta row does not show again", func(t *testing.T) {
		s := shop.In(t)
		s.Wait()
		since := time.Now()
		unreported(s, t, renameStove("Reported", "0"))
		awaitReport(s, t, event.CauseSweep, since)
		if changes := changesSince(s, t, "STOVE", since); len(changes) != 1 || changes[0].Cause != event.CauseDelta || changes[0].Unwritten > 0 {
			t.Errorf("trace says:\n%s", s.Must("trace", "STOVE", "--last", "10"))
		}
	})

	t.Run("nor does one that capture and a second look report too", func(t *testing.T) {
		s := shop.In(t)
		s.Must("capture", "install")
		s.Wait()
		since, reader := time.Now(), testbed.Connect(t, s.URL)
		_, err := reader.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM ti_delta_catentry")
		testbed.Must(t, err)
		s.Change(renameStove("Captured", "0"))
		testbed.Must(t, reader.Close(t.Context()))
		for _, cause := range []event.Cause{event.CauseCapture, event.CauseDelta, event.CauseSecondLook} {
			awaitReport(s, t, cause, since)
		}
		if changes := changesSince(s, t, "STOVE", since); len(changes) != 1 || !changes[0].Cause.Traits().Tells || changes[0].Unwritten > 0 {
			t.Errorf("trace says:\n%s", s.Must("trace", "STOVE", "--last", "10"))
		}
	})
}
