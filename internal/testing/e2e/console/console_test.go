// Package console drives the web console in Chromium, by keyboard, against the real binary.
package console

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

const (
	user, password = "operator", "open-sesame"
	compass        = 9007199254740993 // a float64 would make it end in 2
)

func TestConsole(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	shop.Set("TIDELTA_API_USER", user, "TIDELTA_API_PASSWORD", password, "TIDELTA_LISTEN", e2e.FreeAddress(t))
	process := shop.Start()
	browser := startBrowser(t)
	shop.Wait()
	url := fmt.Sprintf("http://%s:%s@%s/", user, password, process.Address)
	page := openTab(browser, t, url)
	run := func(name string, test func(*testing.T, *e2e.Shop, tab)) {
		t.Run(name, func(t *testing.T) { test(t, shop.In(t), tab{t, page.ctx}) })
	}
	isBulk := func(r *http.Request, _ []byte) bool { return strings.HasSuffix(r.URL.Path, "/_bulk") }

	run("it has the API's protections, and names bad input", func(t *testing.T, s *e2e.Shop, _ tab) {
		testRequests(t, s, "http://"+process.Address)
	})

	run("a price is followed from Kafka until it is live", func(t *testing.T, s *e2e.Shop, p tab) {
		p.shows("#health", "All is well")
		p.shows("[data-key=indexes]", "193 documents") // the sum in sample.sql's header
		reached, release := engine.Hold(isBulk)
		s.Exec("UPDATE offerprice SET price = 44.25 WHERE offer_id = 4201" + e2e.EntryRow(420, "U"))
		e2e.Eventually(t, "the write is held", reached)
		p.lookUp("STOVE ")
		p.shows(".verdict", "Not yet", "STOVE", "waiting in the topic")
		p.shows(".differences", "44.25", "54")
		p.shows("[data-key=live][data-busy]", "product")
		p.fits("waiting")

		release()
		p.shows(".verdict", "Live")
		p.shows("#findings .document", "44.25 USD", "searchable")
		p.press("#findings .document summary")
		p.shows("#findings .document", "offer 4201 of STOVE")
		p.shows("#pipeline [data-key=indexes] .rate[data-busy]", "documents/s")
		p.shows("#changes .change", "STOVE")
	})

	run("a waterfall stays open and focused while the page refreshes", func(t *testing.T, s *e2e.Shop, p tab) {
		p.press("#changes summary")
		p.shows("#changes [open]", "of the time went on", "refresh", "Counted from")
		longest := s.Int(`SELECT round((SELECT max(stage) FROM unnest(stages) stage) * 100.0 / (SELECT sum(stage) FROM unnest(stages) stage))::int
			FROM tidelta.history WHERE NOT dependent AND 420 = ANY (ids) ORDER BY ended_at DESC LIMIT 1`)
		p.shows("#changes .blame", fmt.Sprintf("%d%% of the time", longest))

		s.Must("pause")
		s.Exec("UPDATE offerprice SET price = 45 WHERE offer_id = 4201" + e2e.EntryRow(420, "U"))
		p.shows("#problems", "Indexing is paused", "tidelta resume")
		if !p.focused("#changes [open] summary") {
			t.Error("a refresh closed the row or took its focus")
		}
	})

	run("a pause is blamed for a change that is not live", func(_ *testing.T, s *e2e.Shop, p tab) {
		p.shows("#health", "Paused")
		p.lookUp("420")
		p.shows(".verdict", "Stuck", "Indexing is paused")
		p.fits("paused")
		s.Must("resume")
		p.shows(".verdict", "Live")
	})

	run("the plot has the changes and says what it measures from", func(t *testing.T, _ *e2e.Shop, p tab) {
		eval[bool](p, `document.querySelector("#latency select").focus(), true`)
		p.do(chromedp.KeyEvent(kb.ArrowDown))
		p.until(`document.querySelector("#latency .plot")?.textContent.includes("1 h ago") === true`)
		p.shows("#latency", "live lane", "median", "Measured from the delta row's LASTUPDATE")
		if p.count("#latency .live circle") == 0 {
			t.Error("the plot has no point")
		}
	})

	run("a look-up says why searches do not find something", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.lookUp("RETIRED")
		p.shows(".verdict", "Hidden", "marked for delete")
		p.lookUp("Shelter")
		p.shows(".verdict", "category 5", "No change is waiting")
		p.lookUp("no such thing")
		p.shows("#findings", "No entry or category", "no such thing")
	})

	run("a dead letter is shown as text, and retried", func(t *testing.T, s *e2e.Shop, p tab) {
		const sku, name, reason = `<img src=x onerror=alert(1)>&amp;#?`, `<b>Compass</b>`, `<script>alert(2)</script>`
		engine.Intercept(refuse("onerror", reason))
		s.Exec(fmt.Sprintf("UPDATE catentry SET partnumber = '%s' WHERE catentry_id = %d; UPDATE catentdesc SET name = '%s' WHERE catentry_id = %[2]d",
			sku, compass, name) + e2e.EntryRow(compass, "U"))
		p.shows("#dead .letter", sku, reason, fmt.Sprint(compass))
		p.shows("#problems", "dead letter")
		p.press("#dead .letter a")
		p.shows(".verdict", "Stuck", sku, reason, fmt.Sprint(compass))
		p.shows(".differences", "Compass</b>")
		if n := p.count("main img, main b, main script"); n > 0 {
			t.Errorf("catalog text became %d elements", n)
		}
		testbed.Must(t, colorScheme(p.ctx, "dark"))
		p.until(`getComputedStyle(document.documentElement).backgroundColor === "rgb(16, 21, 24)"`)
		p.fits("dead")
		testbed.Must(t, colorScheme(p.ctx, "light"))

		s.Exec("UPDATE tidelta.dead_letter SET retry_at = now() + interval '1 hour'") // so only the button can have done it
		engine.Intercept(nil)
		p.press("#dead .letter button")
		p.shows("#outcome", "Retrying 1 dead letter.")
		p.shows("#dead", "None.")
		if !p.focused("#dead-title") {
			t.Error("the focus was lost with the button")
		}
		e2e.Eventually(t, "the name is searchable", func() bool { return s.Count("1.product", `{"term":{"name.raw":"`+name+`"}}`) > 0 })
	})

	run("a rebuild shows its progress and is cancelled", func(t *testing.T, s *e2e.Shop, p tab) {
		_, release := engine.Hold(isBulk)
		defer release()
		p.press("#rebuild")
		p.shows("dialog", "Rebuild all stores?")
		p.do(chromedp.KeyEvent(kb.Escape))
		if n := s.Int("SELECT count(*) FROM tidelta.run"); n != 1 {
			t.Errorf("there are %d runs after a rebuild was declined", n)
		}
		p.press("#rebuild")
		p.press("dialog .primary")
		p.shows("#runs .run:has(progress)", "replaying", "0 of ")
		p.fits("rebuilding")
		p.press("[data-cancel]")
		p.press("dialog .primary")
		p.shows("#outcome", "The run is cancelled.")
		if n := s.Int("SELECT count(*) FROM tidelta.run WHERE phase = 'cancelled'"); n != 1 {
			t.Errorf("%d runs are cancelled", n)
		}
	})

	run("one store is rebuilt, and its run has stage times", func(t *testing.T, s *e2e.Shop, p tab) {
		before := s.Aliases()
		eval[bool](p, `document.querySelector("#runs select").focus(), true`)
		p.do(chromedp.KeyEvent(kb.End))
		p.press("#rebuild")
		p.shows("dialog", "Rebuild store 2?")
		p.press("dialog .primary")
		p.shows("#runs .run", "Rebuild of store 2", "done")
		p.press("#runs .run:first-child summary")
		p.shows("#runs [open]", "Product Document", "Product Prices", " ms")
		p.fits("rebuilt")
		for alias, index := range s.Aliases() {
			if strings.HasSuffix(alias, ".product") && (index != before[alias]) != strings.HasSuffix(alias, "2.product") {
				t.Errorf("%s went from %s to %s", alias, before[alias], index)
			}
		}
	})

	run("a hidden tab asks nothing until it is shown again", func(t *testing.T, _ *e2e.Shop, p tab) {
		const setHidden = `Object.defineProperty(document, "hidden", {value: %s, configurable: true}), document.dispatchEvent(new Event("visibilitychange"))`
		eval[bool](p, setHidden, true)
		// A visible tab is the clock. Its first answer comes after any that the hidden one awaited.
		other := openTab(browser, t, url)
		asked := p.polls()
		e2e.Eventually(t, "the visible tab has polled again", func() bool { return other.polls() > 1 })
		if n := p.polls() - asked; n > 0 {
			t.Errorf("the hidden tab polled %d times", n)
		}
		eval[bool](p, setHidden, false)
		e2e.Eventually(t, "the tab polls again", func() bool { return p.polls() > asked })
	})

	run("it says that it is stale while tidelta is away", func(_ *testing.T, s *e2e.Shop, p tab) {
		process.Kill()
		p.shows("#stale", "This page is stale", "tidelta does not answer")
		p.shows("#health", "Stale")
		p.fits("stale")
		s.Start()
		p.until(`document.querySelector("#stale").innerText === "" && !document.body.matches(".stale")`)
	})
}

func colorScheme(ctx context.Context, scheme string) error {
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	return err
}

// refuse answers as the engine does to documents that it cannot parse, for each bulk request that holds a text.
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

func testRequests(t *testing.T, s *e2e.Shop, base string) {
	send := func(call string, change func(*http.Request)) (int, http.Header, string) {
		method, path, _ := strings.Cut(call, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, base+path, nil)
		testbed.Must(t, err)
		request.SetBasicAuth(user, password)
		change(request)
		response, err := http.DefaultClient.Do(request)
		testbed.Must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		testbed.Must(t, err)
		return response.StatusCode, response.Header, string(body)
	}
	asItIs := func(*http.Request) {}

	for _, call := range []string{"GET /", "GET /console/main.js", "GET /console/overview", "GET /console/latency?window=5m",
		"GET /console/lookup?q=STOVE", "POST /console/rebuild?store=all", "POST /console/retry?letter=all"} {
		if status, _, _ := send(call, func(r *http.Request) { r.Header.Del("Authorization") }); status != http.StatusUnauthorized {
			t.Errorf("%s without a password gave %d", call, status)
		}
		if status, _, _ := send(call, func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }); status != http.StatusForbidden {
			t.Errorf("%s from another site gave %d", call, status)
		}
	}
	for call, says := range map[string]string{
		"GET /console/latency?window=9y":                     "window must be",
		"GET /console/lookup":                                "give a part number",
		"GET /console/lookup?q=" + strings.Repeat("x", 2001): "at most 2000 bytes",
		"POST /console/rebuild":                              "store must be",
		"POST /console/rebuild?store=10501":                  "not one that tidelta indexes",
		"POST /console/retry":                                "letter must be",
	} {
		if status, _, body := send(call, asItIs); status != http.StatusBadRequest || !strings.Contains(body, says) {
			t.Errorf("%.60s gave %d %s", call, status, body)
		}
	}
	if n := s.Int("SELECT count(*) FROM tidelta.run"); n != 1 {
		t.Errorf("there are %d runs after requests that were refused", n)
	}
	if _, header, _ := send("GET /", asItIs); !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none';") {
		t.Errorf("the page's headers are %v", header)
	}
}
