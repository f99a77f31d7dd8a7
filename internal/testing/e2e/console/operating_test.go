package console

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tidelta/internal/testing/e2e"
)

// addEntries is SQL that adds 2,000 entries to the outlet, with one document each. The first 205 have the brand Faulty.
const addEntries = `CREATE TEMPORARY TABLE added AS SELECT generate_series(10001, 12000) AS id;
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber, mfname) SELECT id, 'ItemBean', 'PEG-' || id, CASE WHEN id <= 10205 THEN 'Faulty' END FROM added;
	INSERT INTO storecent (storeent_id, catentry_id) SELECT 2, id FROM added;
	INSERT INTO catentdesc (catentry_id, language_id, name) SELECT id, -1, 'Tent peg' FROM added;
	INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 9, id FROM added;
	INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM added;
	INSERT INTO offerprice (offer_id, currency, price) SELECT id, 'EUR', 2.5 FROM added; ANALYZE`

// The feed function returns SQL that sets the price of the entries from addEntries, and writes delta rows for them.
func feed(price string) string {
	return "UPDATE offerprice SET price = " + price + " WHERE offer_id BETWEEN 10001 AND 12000; INSERT INTO ti_delta_catentry SELECT 10001, id, 'U' FROM added"
}

func (p tab) rebuild(store string) {
	p.t.Helper()
	p.choose("#runs select", store)
	p.press("#rebuild")
	p.shows("dialog", "Rebuild "+store+"?")
	p.press("dialog .primary")
}

func (b *bench) testActions() {
	b.run("an action asks first, and then says what it waits for or why it failed", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Must("pause")
		p.choose("#runs select", "FernwickOutlet")
		p.press("#rebuild")
		p.shows("dialog", "Rebuild FernwickOutlet?")
		p.floats("dialog", "dialog-rebuild")
		p.press("dialog .primary")
		p.shows("#outcome", "The rebuild is queued. It waits for the resume")
		p.floats("#outcome p", "outcome-waits")

		p.press("[data-cancel]")
		p.shows("dialog", "Cancel the rebuild of FernwickOutlet?")
		p.floats("dialog", "dialog-cancel")
		p.press("dialog .primary")
		p.shows("#outcome", "The run is cancelled.")

		// Choose a store that tidelta does not index, as if the store had closed after the page listed it.
		eval[bool](p, `document.querySelector("#runs select").selectedOptions[0].value = "10501", document.querySelector("#rebuild").click(), true`)
		p.press("dialog .primary")
		p.shows("#outcome", "That failed. Store 10501 is not one that tidelta indexes")
		p.floats("#outcome p", "outcome-failed")
		p.press("#outcome button")
		p.until(`document.querySelector("#outcome").childElementCount === 0`)
	})

	b.run("a rollback says that it does not undo edits", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Run("rollback", "--store", "2") // the page shows the warning whether or not the rollback is refused
		p.shows("#runs .run", "Rollback of FernwickOutlet", "does not undo edits")
	})

	b.run("nothing is live in a store that lacks its URL index", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Must("pause")
		s.MustEngine(http.MethodDelete, "/"+s.Aliases()["1.url"], "", nil)
		p.lookUp("JACKET")
		p.verdict("Stuck", "Fernwick has no url index")
		s.Must("resume")
		p.verdict("Live")
	})
}

func (b *bench) testLoads() {
	b.run("a feed that hangs is counted and timed, and becomes a problem", func(t *testing.T, s *e2e.Shop, p tab) {
		_, release := b.engine.Stall(isBulk)
		s.Exec(feed("3"))
		p.shows("[data-key=bulk]", "changes wait, for ", "2,000 entries")
		p.shows("#problems", "Changes are not getting through", "have waited for up to")
		p.shows("#health", "1 problem")
		p.lookUp("PEG-10500")
		p.verdict("Stuck", "Nothing has been written since")
		p.fits("hanging")
		if said := s.Must("status"); !strings.Contains(said, "2000 changes (oldest ") {
			t.Errorf("the command says:\n%s", said)
		}
		release()
		p.shows("#health", "All is well")
		s.Wait()
	})

	b.run("the brake shows what it holds, and a button lets it through", func(t *testing.T, s *e2e.Shop, p tab) {
		s.Exec(feed("0"))
		p.shows("#brake", "The brake holds FernwickOutlet", "would lose their price", "0.00 EUR")
		p.until(`/PEG-\d+\s+[1-9]\.\d0 EUR\s+0\.00 EUR/.test(document.querySelector("#brake table").innerText)`)
		p.lookUp("PEG-11999")
		p.verdict("Stuck", "held by the brake")
		p.fits("brake")
		p.press("[data-release]")
		p.shows("dialog", "Let these changes into search?", "FernwickOutlet")
		p.fits("dialog-brake")
		p.press("dialog .primary")
		p.shows("#outcome", "The brake is released")
		p.shows("#health", "All is well")
		s.Wait()
		if n := s.Count("2.product", `{"term":{"prices.offer.eur":0}}`); n != 2000 {
			t.Errorf("%d entries cost 0", n)
		}
	})
}

func (b *bench) testRuns() {
	b.run("a missing index is a problem until it is back, also after its rebuild is cancelled", func(t *testing.T, s *e2e.Shop, p tab) {
		before := s.Aliases()
		_, release := b.engine.Stall(isBulk)
		s.MustEngine(http.MethodDelete, "/"+before["1.product"], "", nil)
		if report := s.Status(); report.OK {
			t.Error("status says that all is well")
		}
		p.shows("#problems", "Searches fail", s.Env+".1.product", "a rebuild is under way")
		p.shows("#runs .run:has(progress)", "replaying")
		p.lookUp("JACKET")
		p.verdict("Not yet", "Fernwick has no product index")
		p.fits("missing")
		p.press("[data-cancel]")
		p.press("dialog .primary")
		p.shows("#outcome", "The run is cancelled.")
		p.shows("#problems", "Searches fail", "it was cancelled", "tidelta rebuild --store 1")
		p.shows("#health", "1 problem")
		p.verdict("Stuck", "No rebuild is under way")
		release()

		runs := s.Int("SELECT count(*) FROM tidelta.run")
		p.press("#rebuild")
		p.shows("dialog", "Rebuild ")
		p.do(chromedp.KeyEvent(kb.Escape))
		p.rebuild("Fernwick")
		p.shows("#health", "All is well")
		p.shows("#runs .run:first-child", "Rebuild of Fernwick", "done")
		if n := s.Int("SELECT count(*) FROM tidelta.run") - runs; n != 1 || s.Aliases()["2.product"] != before["2.product"] {
			t.Errorf("one rebuild was declined and one was of store 1, which made %d runs and the aliases %v", n, s.Aliases())
		}
		p.press("#runs .run:first-child summary")
		p.shows("#runs [open]", "Product Document", "Product Prices", " ms")
	})

	b.run("a run says how many records failed", func(t *testing.T, s *e2e.Shop, p tab) {
		b.engine.Intercept(func(_ http.ResponseWriter, _ *http.Request, body []byte) bool {
			for line := range bytes.Lines(body) { // put a number in a boolean field, so that the real engine refuses the document
				if at := bytes.Index(line, []byte(`"buyable":true`)); at >= 0 && bytes.Contains(line, []byte("Faulty")) {
					copy(line[at:], `"buyable":1234`)
				}
			}
			return false
		})
		p.rebuild("FernwickOutlet")
		p.shows("#runs .run:first-child .badge.bad", "done, 205 failed")
		p.press("#runs .run:first-child summary")
		p.pressText("#runs .errors summary", "205 errors")
		p.shows("#runs .errors", "PEG-10001", "and 185 more")
		p.fits("failures")
		if said := s.Must("report") + s.Must("status"); !strings.Contains(said, "205 records") || !strings.Contains(said, "done, 205 failed") {
			t.Errorf("the commands say:\n%s", said)
		}
		b.engine.Intercept(nil)
		s.Must("dead", "retry")
		p.shows("#dead", "No dead letters")
	})

	b.run("a run that fails says why in words, and what to run", func(_ *testing.T, _ *e2e.Shop, p tab) {
		b.engine.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
			makesIndex := r.Method == http.MethodPut && strings.Count(r.URL.Path, "/") == 1
			if makesIndex {
				http.Error(w, `{"message":"no more indexes on this plan"}`, http.StatusBadRequest)
			}
			return makesIndex
		})
		p.rebuild("Fernwick")
		p.shows("#runs .run:first-child", "failed", "no more indexes on this plan", "tidelta report ", "tidelta rebuild --store 1")
		p.lacks("#runs .run:first-child", "{")
		p.fits("failed")
	})
}

func (b *bench) testOutages() {
	b.run("with the engine down a change is stuck, and that is one problem", func(t *testing.T, s *e2e.Shop, p tab) {
		// Make each engine request fail with a different message, as happens when real errors include an address. The page must
		// still show only one problem.
		b.engine.Intercept(func(w http.ResponseWriter, r *http.Request, _ []byte) bool {
			http.Error(w, "no node for "+r.URL.Path, http.StatusServiceUnavailable)
			return true
		})
		s.Exec(setPrice(420, 4201, "55"))
		e2e.Eventually(t, "the instance has noticed", func() bool { return s.Int("SELECT count(*) FROM tidelta.instance WHERE troubles <> '{}'") > 0 })
		p.lookUp("STOVE")
		p.verdict("Stuck", "cannot get through", "The search engine answered 503")
		p.shows("#problems", "The search engine answered 503")
		if problems := s.Status().Problems; len(problems) != 1 {
			t.Errorf("the problems are %q", problems)
		}
		p.fits("engine-down")
		b.engine.Intercept(nil)
		s.Wait()
	})

	b.run("with no poller a change is stuck, and the sweep and a mirror say how far behind they are", func(_ *testing.T, s *e2e.Shop, p tab) {
		b.restart("--roles", "api,consumers")
		defer b.restart()
		s.Exec(setPrice(420, 4201, "56") + "UPDATE tidelta.sweep SET due_since = now() - interval '10 minutes' WHERE name = 'storeent'")
		p.lookUp("STOVE")
		p.verdict("Stuck", "waiting to be picked up", "No instance has the role poller")
		p.shows("#sources", "min behind on 1 of", "STOREENT")
		p.fits("no-poller")

		// Fake a silent Debezium connector by writing the state that the leader would record. With a real connector the test
		// would have to wait for minutes.
		defer s.Exec("DROP TABLE tidelta.mirror_definition")
		s.Exec(`CREATE TABLE tidelta.mirror_definition ();
			UPDATE tidelta.mirror SET progress = '{"source": {"connector": "db2", "database": "MALL", "schema": "WCS"},
				"snapshot": {"running": true, "tables": 40, "scanned": ["catentry", "offer"], "rows": 12345}}';
			UPDATE tidelta.mirror_health SET health = jsonb_build_object('delay', 4200000000, 'heard_at', now() - interval '10 minutes')`)
		p.shows("#sources", "db2 MALL.WCS", "2 of 40 tables, 12,345 rows", "4.2 s behind the source", "silent for 10")
		p.shows("#problems", "The connector has been silent")
		p.lookUp("TENT")
		p.verdict("Unknown", "Search equals the mirror")
		p.fits("mirror")
	})
}

func (b *bench) testFreshness() {
	b.run("a hidden tab asks nothing, and does not call itself stale", func(t *testing.T, _ *e2e.Shop, p tab) {
		const setHidden = `Object.defineProperty(document, "hidden", {value: %s, configurable: true}), document.dispatchEvent(new Event("visibilitychange"))`
		p.shows("#health", "All is well")
		eval[bool](p, setHidden, true)
		eval[bool](p, `window.realNow = Date.now, Date.now = () => realNow() + 60_000, true`)
		// Use a second, visible tab to measure time. By the time that tab has polled the server, any request that the hidden tab
		// had started has finished.
		other := openTab(b.browser, t, b.url())
		asked := p.polls()
		e2e.Eventually(t, "the visible tab has polled again", func() bool { return other.polls() > 1 })
		if n, title := p.polls()-asked, eval[string](p, "document.title"); n > 0 || strings.Contains(title, "Stale") {
			t.Errorf("the hidden tab polled %d times, and has the title %q", n, title)
		}
		eval[bool](p, `Date.now = realNow, true`)
		eval[bool](p, setHidden, false)
		e2e.Eventually(t, "the tab polls again", func() bool { return p.polls() > asked })
	})

	b.run("it says that it is stale while tidelta is away", func(_ *testing.T, _ *e2e.Shop, p tab) {
		b.process.Stop()
		p.shows("#stale", "This page is stale", "tidelta does not answer")
		p.shows("#health", "Stale")
		p.fits("stale")
		b.process = b.shop.Start()
		p.until(`document.querySelector("#stale").innerText === "" && !document.body.matches(".stale")`)
	})

	b.run("it stops asking once its sign-in is refused", func(t *testing.T, _ *e2e.Shop, other tab) {
		p := openTab(b.browser, t, b.url())
		// Fake the 401 response by replacing fetch in the page. A real 401 would make Chromium show its own password dialog.
		eval[bool](p, `window.calls = 0, window.fetch = async () => (calls++, new Response("", {status: 401})), true`)
		p.shows("#stale", "The sign-in was refused", "Sign in again")
		p.shows("#health", "Signed out")
		p.fits("signed-out")
		calls, polls := eval[int](p, "calls"), other.polls()
		p.enter("STOVE" + kb.Enter)
		e2e.Eventually(t, "another tab has polled twice", func() bool { return other.polls() > polls+1 })
		if n := eval[int](p, "calls") - calls; n > 0 {
			t.Errorf("it made %d more calls", n)
		}
	})
}
