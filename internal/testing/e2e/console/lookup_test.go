package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func (b *bench) testFinding() {
	b.run("a name or a part number is found in any case, with prices as money", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.shows("#health", "All is well")
		for _, text := range []string{"Storm Jacket", " jacket ", "STURMJACKE", "100"} {
			p.lookUp(text)
			p.verdict("Live", "Storm jacket", "JACKET", "product 100", "Fernwick, FernwickOutlet")
		}
		p.shows("#findings .document", "This season", "German (Germany)", "119.00 USD")
		p.fits("live")
		p.lookUp("retired")
		p.verdict("Hidden", "Waxed cape", "marked for delete")
		p.lookUp("ridge")
		p.shows("#findings", "No entry or category", "Did you mean", "Ridge tent")
	})

	b.run("suggestions come as one types, also of what is not in search", func(_ *testing.T, _ *e2e.Shop, p tab) {
		p.open("")
		p.enter("cafe m")
		p.shows("#lookup [role=option]:first-child", "Café mug", "MUG")
		p.lacks("#lookup [role=option]:first-child", "MUG-")
		p.do(chromedp.KeyEvent(kb.ArrowDown))
		p.fits("suggestions")
		p.do(chromedp.KeyEvent(kb.Enter))
		p.verdict("Live", "product 410")
		p.enter("snow sh")
		p.shows("#lookup [role=option]", "Snow shoes", "DRAFT")
		p.do(chromedp.KeyEvent(kb.ArrowDown + kb.Enter))
		p.verdict("Hidden", "It is in no category of the default catalog “This season”")
	})

	b.run("in a large shop names come from search, and the tables are not read through", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Must("pause")
		defer s.Exec("DELETE FROM catentdescovr WHERE catovrgrp_id >= 1000")
		s.Exec(`INSERT INTO catovrgrp (catovrgrp_id, identifier, storeent_id) SELECT id, 'Unused ' || id, 1 FROM generate_series(1000, 3500) id;
			INSERT INTO catentdescovr (catentdescovr_id, catentry_id, language_id, catovrgrp_id)
			SELECT 1000 + row_number() OVER (), catentry_id, -1, id FROM catentry, generate_series(1000, 3500) id LIMIT 50000`)
		p.lookUp("storm JACKET")
		p.verdict("Live", "product 100")
		p.lookUp("draft")
		p.verdict("Hidden", "Snow shoes")
		p.lookUp("Snow shoes")
		p.shows("#findings", "No entry or category", "give its part number or id")
		p.lacks("#findings", "DRAFT")
	})

	b.run("the price is that of the default contract's rule, if it has one", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Must("pause")
		defer s.Exec("DELETE FROM termcond WHERE termcond_id = 91")
		s.Exec(`INSERT INTO trading (trading_id) VALUES (4000000000000000001) ON CONFLICT DO NOTHING;
			INSERT INTO termcond (termcond_id, trading_id, tcsubtype_id, stringfield1) VALUES (91, 4000000000000000001, 'PriceRuleTC', '1')`)
		p.lookUp("SOCKS-S")
		p.pressText("#findings .document summary", "12.60 USD")
		p.shows("#findings .document", "12.60 USD: the default contract's price rule “Guide prices”")
	})

	b.run("a part number that is looked up turns live once it is created", func(_ *testing.T, s *e2e.Shop, p tab) {
		p.lookUp("GAITERS")
		p.shows("#findings", "No entry or category")
		s.Exec(addItem(901, "GAITERS", "Gaiters"))
		p.verdict("Live", "Gaiters")
		p.shows("#findings .document", "39.90 USD")
	})
}

// addOverrides is SQL that lets the main store override descriptions. It also makes the outlet store's default contract exclude
// product set 90. It runs before the first build, because adding an override group later would cause a rebuild.
const addOverrides = `INSERT INTO catovrgrp (catovrgrp_id, identifier, storeent_id) VALUES (3, 'Main', 1);
	INSERT INTO storecatovrgrp (storeent_id, catovrgrp_id, sequence) VALUES (1, 3, 1);
	INSERT INTO trading (trading_id) VALUES (4000000000000000002) ON CONFLICT DO NOTHING;
	INSERT INTO termcond (termcond_id, trading_id, tcsubtype_id, bigintfield1) VALUES (90, 4000000000000000002, 'CatalogFilterTC', 90);
	INSERT INTO catfilter (catfilter_id, storeent_id, catalog_id, identifier) VALUES (90, 2, 10001, 'Outlet');
	INSERT INTO cfproductset (cfproductset_id, catfilter_id, productset_id, type) VALUES (90, 90, 90, 0)`

func (b *bench) testPlaces() {
	cases := []struct {
		name, change, word string
		places             []string
	}{
		{"hidden in the main store only", `INSERT INTO catentdescovr (catentdescovr_id, catentry_id, language_id, catovrgrp_id, published) VALUES (90, ID, -1, 3, 0)`,
			"Partly live", []string{"not shown Fernwick It is not published", "live FernwickOutlet"}},
		{"out of the default catalog", "DELETE FROM catgpenrel WHERE catentry_id = ID AND catalog_id = 10502", "Partly live",
			[]string{"not shown Fernwick It is in no category of the default catalog “This season”", "live Fernwick under “All gear”, FernwickOutlet"}},
		{"outside a default contract", "INSERT INTO prsetcerel (productset_id, catentry_id) VALUES (90, ID)", "Partly live",
			[]string{"live Fernwick not shown FernwickOutlet The store's default contract leaves it out"}},
		{"withdrawn", "UPDATE catentry SET enddate = '2001-02-03 01:00' WHERE catentry_id = ID", "Hidden", []string{"It was withdrawn at Feb 3, 2001, 10:00:00"}},
		{"not yet on sale", "UPDATE catentry SET startdate = '2999-02-03 01:00' WHERE catentry_id = ID", "Hidden", []string{"It is not on sale until Feb 3, 2999, 10:00:00"}},
		{"with an offer that has ended", "UPDATE offer SET enddate = '2001-02-03 01:00' WHERE catentry_id = ID", "Partly live",
			[]string{"no price Fernwick, FernwickOutlet It has no price, because its only offer does not count: it ended at Feb 3, 2001, 10:00:00"}},
		{"with an offer that has not begun", "UPDATE offer SET startdate = '2999-02-03 01:00' WHERE catentry_id = ID", "Partly live", []string{"it starts at Feb 3, 2999, 10:00:00"}},
	}
	var all string
	for i, c := range cases {
		id := fmt.Sprint(910 + i)
		all += addItem(int64(910+i), "HAT-"+id, "Rain hat") + strings.ReplaceAll(c.change, "ID", id) + ";"
	}
	b.shop.Change(all)
	for i, c := range cases {
		b.run("it says where an entry is live that is "+c.name, func(_ *testing.T, _ *e2e.Shop, p tab) {
			p.lookUp(fmt.Sprint("HAT-", 910+i))
			p.verdict(c.word)
			p.until(`%s.every((text) => document.querySelector(".places").innerText.replace(/\s+/g, " ").includes(text))`, c.places)
			p.fits(fmt.Sprint("places", i))
		})
	}

	b.run("a category gets the verdicts of a product", func(_ *testing.T, s *e2e.Shop, p tab) {
		p.lookUp("jackets")
		p.verdict("Live", "category 2")
		p.lookUp("Gifts")
		p.verdict("Hidden", "It is not published")

		s.Change(`INSERT INTO catgroup (catgroup_id, identifier) VALUES (30, 'Maps'); INSERT INTO catgrpdesc (catgroup_id, language_id, name) VALUES (30, -1, 'Maps');
			INSERT INTO cattogrp (catalog_id, catgroup_id) VALUES (10001, 30), (10502, 30)` + e2e.CategoryRow(30, "U"))
		s.MustEngine("POST", s.Path("2.category")+"/_delete_by_query?refresh", `{"query":{"term":{"id.catgroup":"30"}}}`, nil)
		p.lookUp("Maps")
		p.verdict("Not reported", "tidelta verify --repair")

		s.Must("pause")
		s.Exec("UPDATE catgrpdesc SET name = 'Charts' WHERE catgroup_id = 30" + e2e.CategoryRow(30, "U"))
		p.verdict("Stuck", "Charts", "held back by the pause")
		b.engine.Intercept(refuse("Charts", "no charts"))
		s.Must("resume")
		p.verdict("Stuck", "could not be written", "no charts")

		b.engine.Intercept(nil)
		s.Change("DELETE FROM catgroup WHERE catgroup_id = 30" + e2e.CategoryRow(30, "D"))
		p.lookUp("maps")
		p.verdict("Hidden", "Maps", "deleted, and gone from search")
	})
}

func (b *bench) testChanges() {
	b.run("a price is followed from Kafka until it is live, and the focus stays", func(t *testing.T, s *e2e.Shop, p tab) {
		s.Change(addItem(902, "FLASK", "Flask"))
		reached, release := b.engine.Stall(isBulk)
		s.Exec(setPrice(902, 902, "44.2"))
		e2e.Eventually(t, "the write is stalled", reached)
		p.lookUp("FLASK ")
		p.verdict("Not yet", "Flask", "waiting to be written")
		p.shows(".difference", "Price", "44.20 USD", "39.90 USD")
		p.shows("[data-key=live][data-busy]", "1 entry")
		p.press("#findings .document summary")
		p.fits("waiting")

		var released time.Time
		testbed.Must(t, s.Conn.QueryRow(t.Context(), "SELECT now()").Scan(&released))
		release()
		// Check the rate first, because the page shows it for only a few seconds.
		p.shows("#pipeline [data-key=indexes] .rate[data-busy]", "documents/s")
		p.verdict("Live")
		if !p.focused("#findings .document[open] summary") {
			t.Error("the new verdict closed the row or took its focus")
		}
		p.shows("#findings .document", "44.20 USD", "searchable", "offer 902 of FLASK")

		// The page's list of changes stops updating once it has the keyboard focus, and so far it shows only the creation of
		// FLASK. So wait until the price change is listed too before pressing a key.
		var searchable *time.Time
		e2e.Eventually(t, "the price is in the history", func() bool {
			testbed.Must(t, s.Conn.QueryRow(t.Context(), `SELECT min(ended_at) FROM tidelta.history
				WHERE cause = 'delta' AND NOT dependent AND 902 = ANY (ids) AND ended_at > $1`, released).Scan(&searchable))
			return searchable != nil
		})
		row := fmt.Sprintf(`#changes .change[data-key$="%s"]`, searchable.UTC().Format(time.RFC3339Nano))
		p.shows(row, "FLASK")
		p.press(row + " summary")
		p.shows(row+"[open]", "of the time went on", "refresh", "Counted from")
		longest := s.Int(`SELECT round((SELECT max(stage) FROM unnest(stages) stage) * 100.0 / (SELECT sum(stage) FROM unnest(stages) stage))::int
			FROM tidelta.history WHERE NOT dependent AND 902 = ANY (ids) AND ended_at = $1`, searchable)
		p.shows(row+" .blame", fmt.Sprintf("%d%% of the time", longest))
		asked := p.polls()
		e2e.Eventually(t, "the page has refreshed", func() bool { return p.polls() > asked })
		if !p.focused(row + "[open] summary") {
			t.Error("a refresh closed the row or took its focus")
		}
		p.do(chromedp.KeyEvent(kb.Enter))

		p.choose("#latency select", "1 hour")
		p.until(`document.querySelector("#latency .plot")?.textContent.includes("1 h ago") === true`)
		p.shows("#latency", "live lane", "median", "Measured from the delta row's LASTUPDATE")
		if p.count("#latency .live circle") == 0 {
			t.Error("the plot has no point")
		}
	})

	b.run("a long description that differs can be read on a phone, and its healing is marked", func(t *testing.T, s *e2e.Shop, p tab) {
		describe := "UPDATE catentdesc SET longdescription = repeat('Warm and dry. ', 80) || '%s' || repeat(' Light to carry.', 80) WHERE catentry_id = 903"
		s.Change(addItem(903, "PARKA", "Parka") + fmt.Sprintf(describe, "Hood"))
		s.Exec(fmt.Sprintf(describe, "Cape"))
		p.lookUp("PARKA")
		p.shows(".difference mark", "Cape")
		p.do(chromedp.EmulateViewport(360, 900))
		if box := eval[[]float64](p, `(({width, height}) => [width, height])(document.querySelector(".difference p:last-child").getBoundingClientRect())`); box[0] < 280 || box[1] > 200 {
			t.Errorf("the description has a box of %v", box)
		}
		p.fits("description")
		s.Run("verify", "--repair")
		p.shows("#changes .change", "PARKA", "healed")
		p.verdict("Live")
	})
}

func (b *bench) testPause() {
	b.run("a pause is blamed only for a change that was reported", func(t *testing.T, s *e2e.Shop, p tab) {
		s.Change(addItem(904, "TORCH", "Torch"))
		s.Exec("UPDATE tidelta.installation SET paused_at = '2020-05-06 07:08:09+00'; UPDATE offerprice SET price = 41 WHERE offer_id = 904")
		p.shows("#health", "Paused")
		p.shows("#problems", "Indexing is paused", "May 6, 2020, 16:08:09", "tidelta resume")
		p.lookUp("TORCH")
		p.verdict("Not reported", "tidelta reindex TORCH")
		p.lacks("#findings .verdict", "pause")
		p.fits("unreported")
		if said := s.Must("explain", "torch"); !strings.Contains(said, "NOT REPORTED") || !strings.Contains(said, `price: "41.00 USD" in the database and "39.90 USD"`) {
			t.Errorf("the command says:\n%s", said)
		}

		s.Exec(setPrice(904, 904, "42"))
		p.verdict("Stuck", "held back by the pause")
		p.fits("paused")
		s.Must("resume")
		p.verdict("Live")
	})

	b.run("an entry that is deleted in a pause is still in search, and its history keeps its part number", func(_ *testing.T, s *e2e.Shop, p tab) {
		s.Change(addItem(905, "WHISTLE", "Storm whistle"))
		s.Must("pause")
		s.Exec("DELETE FROM catentry WHERE catentry_id = 905" + e2e.EntryRow(905, "D"))
		p.lookUp("whistle")
		p.verdict("Stuck", "Storm whistle", "WHISTLE", "Deleted, but still in search")
		p.shows("#findings .change", "WHISTLE")
		p.fits("deleted")
		s.Must("resume")
		p.verdict("Hidden", "WHISTLE", "deleted, and gone from search")
		p.shows("#findings .change", "WHISTLE", "delete")
		p.shows("#changes .change", "WHISTLE", "delete")
	})
}

func (b *bench) testDeadLetters() {
	b.run("a dead letter is shown as text, and its retry waits for the resume", func(t *testing.T, s *e2e.Shop, p tab) {
		const sku, name, reason = `<img src=x onerror=alert(1)>&amp;#?`, `<b>Compass</b>`, `<script>alert(2)</script>`
		b.engine.Intercept(refuse("onerror", reason))
		s.Exec(fmt.Sprintf("UPDATE catentry SET partnumber = '%s' WHERE catentry_id = %d; UPDATE catentdesc SET name = '%s' WHERE catentry_id = %[2]d",
			sku, compass, name) + e2e.EntryRow(compass, "U"))
		p.shows("#dead .letter", sku, reason, fmt.Sprint(compass))
		p.shows("#problems", "dead letter")
		p.press("#dead .letter a")
		p.verdict("Stuck", sku, name, reason, fmt.Sprint(compass))
		p.shows(".difference", name)
		if n := p.count("main img, main b, main script"); n > 0 {
			t.Errorf("catalog text became %d elements", n)
		}
		p.colorScheme("dark")
		p.until(`getComputedStyle(document.documentElement).backgroundColor === "rgb(16, 21, 24)"`)
		p.fits("dead")

		s.Must("pause")
		// Postpone the automatic retry, so that only the button can clear the dead letter.
		s.Exec("UPDATE tidelta.dead_letter SET retry_at = now() + interval '1 hour'")
		b.engine.Intercept(nil)
		s.Exec("BEGIN; LOCK tidelta.dead_letter IN SHARE MODE")
		p.press("#dead .letter button")
		p.shows("#outcome .pending", "Asking for the retry")
		p.floats("#outcome p", "outcome-pending")
		s.Exec("COMMIT")
		p.shows("#outcome", "The retry of 1 dead letter is queued. It waits for the resume")
		s.Must("resume")
		p.shows("#dead", "No dead letters")
		if !p.focused("#dead-title") {
			t.Error("the focus was lost with the button")
		}
		e2e.Eventually(t, "the name is searchable", func() bool { return s.Count("1.product", `{"term":{"name.raw":"`+name+`"}}`) > 0 })
	})

	b.run("a dead letter that is dropped is a problem until its documents are written", func(t *testing.T, s *e2e.Shop, p tab) {
		b.engine.Intercept(refuse("CRAMPONS", "too sharp"))
		s.Exec(addItem(906, "CRAMPONS", "Crampons"))
		p.shows("#dead .letter", "CRAMPONS")
		s.Fails(1, "dead letters stand", "wait")
		s.Must("pause")
		if said := s.Must("dead", "retry"); !strings.Contains(said, "It waits for the resume") {
			t.Errorf("the command says: %s", said)
		}
		s.Exec("DELETE FROM tidelta.outbox")
		s.Must("dead", "drop", "--all")
		s.Must("resume")
		p.shows("#dead", "No dead letters.", "1 that was dropped")
		p.lacks("#dead", "written")
		p.shows("#problems", "Dead letters were dropped", "CRAMPONS", "tidelta dead retry")
		p.lookUp("CRAMPONS")
		p.verdict("Stuck", "Its dead letter was dropped", "too sharp")
		p.shows("#findings .document", "not in search")
		p.fits("dropped")

		b.engine.Intercept(nil)
		p.press("[data-retry=all]")
		p.verdict("Live")
		p.shows("#health", "All is well")
	})
}
