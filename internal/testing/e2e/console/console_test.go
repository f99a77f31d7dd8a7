// Package console drives the web console in Chromium, by keyboard, against the real binary.
package console

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	user, password = "operator", "open-sesame"
	compass        = 9007199254740993 // an entry id above 2^53, which JavaScript would round if it were sent as a number
)

// bench is the test fixture: a shop, a running tidelta, and a browser to open the console in.
type bench struct {
	t       *testing.T
	shop    *e2e.Shop
	engine  *e2e.EngineProxy
	process *e2e.Process
	browser context.Context
	failed  bool // whether an earlier test on this shop has failed
}

func newBench(browser context.Context, t *testing.T, prepare string) *bench {
	b := &bench{t: t, shop: e2e.NewShop(t, testbed.Sample()), browser: browser}
	b.shop.Exec(prepare)
	b.engine = b.shop.ProxyEngine()
	b.shop.Set("TIDELTA_API_USER", user, "TIDELTA_API_PASSWORD", password, "TIDELTA_LISTEN", e2e.FreeAddress(t))
	b.process = b.shop.Start()
	b.shop.Wait()
	return b
}

func (b *bench) url() string {
	return fmt.Sprintf("http://%s:%s@%s/", user, password, b.process.Address)
}

func (b *bench) restart(args ...string) {
	b.process.Stop()
	b.process = b.shop.Start(args...)
}

// The run method runs a subtest in a new browser tab. Afterwards it unpauses tidelta, and removes any injected engine fault.
// A failed subtest may leave a request stalled or a table locked. Later subtests would then time out, so they are skipped.
func (b *bench) run(name string, test func(*testing.T, *e2e.Shop, tab)) {
	b.t.Run(name, func(t *testing.T) {
		if b.failed {
			t.Skip("an earlier test of this shop has failed")
		}
		t.Cleanup(func() { b.failed = t.Failed() })
		s := b.shop.In(t)
		defer b.engine.Intercept(nil)
		defer s.Exec("UPDATE tidelta.installation SET paused_at = NULL")
		test(t, s, openTab(b.browser, t, b.url()))
	})
}

// The subtests share one shop. So each subtest either changes entries that no other uses, or undoes its changes.
func TestConsole(t *testing.T) {
	t.Parallel()
	b := newBench(startBrowser(t), t, addOverrides)
	b.run("it has the API's protections, and names bad input", func(t *testing.T, s *e2e.Shop, _ tab) {
		testRequests(t, s, "http://"+b.process.Address)
	})
	b.testFinding()
	b.testShopper()
	b.testPlaces()
	b.testChanges()
	b.testPause()
	b.testDeadLetters()
	b.testActions()
	b.testFreshness()
}

func TestConsoleOfALargeShop(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	b := newBench(startBrowser(t), t, addEntries)
	b.testLoads()
	b.testRuns()
	b.testOutages()
}

func isBulk(r *http.Request, _ []byte) bool { return strings.HasSuffix(r.URL.Path, "/_bulk") }

// setPrice returns SQL that changes an offer's price in USD, and inserts a delta row for the entry.
func setPrice(entry, offer int64, price string) string {
	return fmt.Sprintf("UPDATE offerprice SET price = %s WHERE offer_id = %d AND currency = 'USD'", price, offer) + e2e.EntryRow(entry, "U")
}

// addItem returns SQL that inserts an item and its delta row. The item is in both catalogs, and priced in both currencies.
func addItem(id int64, sku, name string) string {
	return fmt.Sprintf(`INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (%d, 'ItemBean', '%s');
		INSERT INTO catentdesc (catentry_id, language_id, name) VALUES (%[1]d, -1, '%[3]s');
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) VALUES (10001, 5, %[1]d), (10502, 20, %[1]d);
		INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) VALUES (%[1]d, 1, %[1]d);
		INSERT INTO offerprice (offer_id, currency, price) VALUES (%[1]d, 'USD', 39.9), (%[1]d, 'EUR', 35)`, id, sku, name) + e2e.EntryRow(id, "U")
}

func (p tab) colorScheme(scheme string) {
	p.t.Helper()
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

// refuse intercepts bulk requests that contain `text`, and rejects all their documents with the engine's parse error.
func refuse(text, reason string) e2e.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		if !strings.HasSuffix(r.URL.Path, "/_bulk") || !bytes.Contains(body, []byte(text)) {
			return false
		}
		item := fmt.Sprintf(`,{"index":{"status":400,"error":{"type":"mapper_parsing_exception","reason":%q}}}`, reason)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"items":[%s]}`, strings.Repeat(item, bytes.Count(body, []byte(`"version_type":"external"`)))[1:])
		return true
	}
}
