package writes

import (
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/inspect/explain"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestExplainAndTraceBlameTheBrakeOnlyUntilALaterChangeHasWrittenTheEntry(t *testing.T) {
	t.Parallel()
	s := largerShop(t)
	s.Start()
	s.Wait()
	expectVerdict := func(sku string, want explain.State) {
		t.Helper()
		var report explain.Report
		testbed.Must(t, json.Unmarshal([]byte(s.Must("explain", sku, "--json")), &report))
		if got := report.Entries[0].Verdict; got.State != want {
			t.Errorf("the verdict on %s is %+v, want %s", sku, got, want)
		}
		if out := s.Must("trace", sku); strings.Contains(out, "A change is stopped by the brake") != (want == explain.Stuck) {
			t.Errorf("%s is %s, but trace says %s", sku, want, out)
		}
	}

	s.Exec(badLoad + reportAll)
	s.Fails(1, "the brake holds", "wait")
	expectVerdict("SKU-2001", explain.Stuck)

	// While the brake holds the store, a small and harmless change is still written.
	s.Exec("UPDATE offerprice SET price = 21 WHERE offer_id = 2001" + e2e.EntryRow(2001, "U"))
	s.Fails(1, "the brake holds", "wait")
	if price := s.Field("1.product", documentID(2001), "prices.offer.usd"); price != "21" {
		t.Fatalf("the mended entry costs %s", price)
	}
	expectVerdict("SKU-2001", explain.Live)
	expectVerdict("SKU-2002", explain.Stuck)
}
