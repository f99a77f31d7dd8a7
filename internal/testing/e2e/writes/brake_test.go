// Package writes tests that tidelta writes neither unchanged documents nor changes that the brake withholds.
package writes

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

const (
	// entries is the number of entries that the tests add to the sample shop. Their ids start at 2001.
	entries   = 400
	reportAll = "; INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry ON CONFLICT DO NOTHING"
	mendAll   = "UPDATE offerprice SET price = 20 WHERE offer_id BETWEEN 2001 AND 2400; UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 2001 AND 2400"
	// badLoad sets 220 prices to zero and hides 120 entries. The two sets share 60 entries, so 280 entries are harmed.
	badLoad = "UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2001 AND 2220; UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2161 AND 2280"
)

// addEntries is SQL that adds 400 entries, which every store sees. It also removes one language and one catalog.
const addEntries = `DELETE FROM storelang WHERE language_id = -3; DELETE FROM catalog WHERE catalog_id = 10502;
	DELETE FROM offer WHERE offer_id BETWEEN 2001 AND 2400;
	CREATE TEMPORARY TABLE added AS SELECT generate_series(2001, 2400) AS id;
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'SKU-' || id FROM added;
	INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT id, -1, id, 1 FROM added;
	INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 3, id FROM added;
	INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM added;
	INSERT INTO offerprice (offer_id, currency, price) SELECT id, 'USD', 20 FROM added`

// largerShop returns the sample shop plus the entries of addEntries. It has one store, and one document for each entry.
func largerShop(t *testing.T) *e2e.Shop {
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec("DELETE FROM storeent WHERE storeent_id = 2;" + addEntries)
	return s
}

// The metric function reads one value from an instance's /metrics page. It works only for a metric without labels.
func metric(t *testing.T, instance *e2e.Process, name string) float64 {
	t.Helper()
	response, err := http.Get("http://" + instance.Address + "/metrics")
	testbed.Must(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	testbed.Must(t, err)
	_, rest, _ := strings.Cut(string(page), "\n"+name+" ")
	var value float64
	if _, err := fmt.Sscan(rest, &value); err != nil {
		t.Fatalf("there is no metric %s", name)
	}
	return value
}

func documentID(id int) string { return fmt.Sprint("1--1-10001-", id) }

// The harmed function counts how many of the entries from addEntries are missing from search, hidden, or without a price.
func harmed(s *e2e.Shop) int {
	return entries - s.Count("1.product", `{"bool":{"filter":[{"prefix":{"identifier.sku.raw":"SKU-2"}},{"term":{"displayable":true}},
		{"range":{"prices.offer.usd":{"gt":0}}}]}}`)
}

func TestBrake(t *testing.T) {
	t.Parallel()
	shop := largerShop(t)
	instance := shop.Start()
	shop.Wait()
	run := func(name string, test func(*testing.T, *e2e.Shop)) {
		t.Run(name, func(t *testing.T) {
			s := shop.In(t)
			test(t, s)
			s.Change(mendAll + reportAll)
			s.ExpectModel()
			s.Exec("DELETE FROM tidelta.harmed") // otherwise the brake would count this subtest's harm against the next subtest
		})
	}
	expectHarmed := func(t *testing.T, s *e2e.Shop, least, most int) {
		t.Helper()
		if got := harmed(s); got < least || got > most {
			t.Errorf("%d entries are harmed, want from %d to %d", got, least, most)
		}
	}

	run("a bad load is held loudly, small changes pass, and it lets go by itself", func(t *testing.T, s *e2e.Shop) {
		s.Exec(badLoad + reportAll)
		said := s.Fails(1, "resume --force", "wait").Stderr
		expectHarmed(t, s, 0, 0)
		report := s.Status()
		for _, want := range []string{"280 of its", "120 be hidden", "160 lose their price", `"SKU-2001" from 20.00 USD to 0.00 USD`, `"SKU-2161" from displayable to hidden`} {
			if !strings.Contains(said, want) || !strings.Contains(strings.Join(report.Problems, ""), want) {
				t.Errorf("want %s in %q and %q", want, said, report.Problems)
			}
		}
		if metric(t, instance, "tidelta_brake_held") != 1 {
			t.Error("no metric says that a store is held")
		}
		if out := s.Must("trace", "SKU-2001"); !strings.Contains(out, "stopped by the brake") {
			t.Errorf("trace says %s", out)
		}
		s.Fails(1, "the brake holds", "rebuild")
		s.Fails(1, "the brake holds", "verify", "--repair")
		verifying := s.Launch("verify")
		// verify must count a withheld write as a difference, even while the entry is reported again and again.
		for !verifying.Exited() {
			s.Exec("SELECT pg_sleep(0.5)" + reportAll)
		}
		if verifying.Exit() != 1 {
			t.Errorf("verify says %s", verifying.Output())
		}
		s.Must("resume")

		s.Exec("UPDATE catentdesc SET published = 0 WHERE catentry_id = 2400" + e2e.EntryRow(2400, "U"))
		s.Must("reindex", "SKU-2001")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 2, 2)

		// Undo the bad load without writing any delta row, but leave one entry hidden.
		s.Exec("UPDATE offerprice SET price = 21 WHERE offer_id BETWEEN 2001 AND 2220; UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 2162 AND 2280")
		e2e.Eventually(t, "what was held has arrived", func() bool {
			return s.Field("1.product", documentID(2002), "prices.offer.usd") == "21" && s.Field("1.product", documentID(2161), "displayable") == "false"
		})
		if !s.Status().OK {
			t.Errorf("the problems are %q", s.Status().Problems)
		}
	})

	run("a load that commits row by row is held once it reaches the limit", func(t *testing.T, s *e2e.Shop) {
		half := s.Count("1.product", `{"term":{"displayable":true}}`) / 2
		s.Exec(`DO $$ BEGIN FOR id IN 2001..2300 LOOP
			UPDATE offerprice SET price = 0 WHERE offer_id = id; INSERT INTO ti_delta_catentry VALUES (10001, id, 'U') ON CONFLICT DO NOTHING;
			COMMIT; PERFORM pg_sleep(0.01);
		END LOOP; END $$`)
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 0, half)
	})

	run("a recall within the limit is never stopped, and shows as a metric", func(t *testing.T, s *e2e.Shop) {
		s.Exec("UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2001 AND 2190" + reportAll)
		e2e.Eventually(t, "the recall has met the brake", func() bool { return harmed(s) > 0 || s.Status().Brake.Withheld > 0 })
		if withheld := s.Status().Brake.Withheld; withheld > 0 {
			t.Fatalf("the brake keeps %d entries on sale", withheld)
		}
		s.Change("UPDATE catentdesc SET published = 0 WHERE catentry_id = 2400" + e2e.EntryRow(2400, "U"))
		expectHarmed(t, s, 191, 191)
		if share := metric(t, instance, "tidelta_brake_harmed_ratio"); share < 0.4 || share > 0.5 {
			t.Errorf("the harmed share is %v", share)
		}
		if out := s.Must("status"); !strings.Contains(out, "% of store 1 is gone, hidden or unpriced") || !s.Status().OK {
			t.Errorf("status says %s", out)
		}
		s.Change(mendAll + reportAll)
		e2e.Eventually(t, "the share is back at 0", func() bool { return metric(t, instance, "tidelta_brake_harmed_ratio") == 0 })
	})

	run("a held store loses a suspended contract and a deleted synonym at once", func(t *testing.T, s *e2e.Shop) {
		s.Exec(badLoad + reportAll)
		s.Fails(1, "the brake holds", "wait")
		contract, synonyms := string(s.Find("1.contract", "1-33").Source), len(s.Search("1.synonym", e2e.All))
		// Change enough contracts and synonyms for their events to go to the bulk lane.
		s.Exec(`UPDATE contract SET state = 6 WHERE contract_id = 33; DELETE FROM srchtermassoc WHERE srchtermassoc_id = 1;
			INSERT INTO contract (contract_id, name) SELECT id, id FROM generate_series(40, 50) id;
			INSERT INTO srchtermassoc (srchtermassoc_id, associationtype, storeent_id, language_id) SELECT generate_series(40, 50), 1, 1, -1`)
		s.Fails(1, "the brake holds", "wait")
		for _, difference := range s.Differences() {
			if strings.Contains(difference, "1.contract") || strings.Contains(difference, "1.synonym") {
				t.Error(difference)
			}
		}
		if string(s.Find("1.contract", "1-33").Source) == contract || s.Count("1.synonym", e2e.All) == synonyms {
			t.Errorf("the %d synonyms or the contract are as before: %s", synonyms, contract)
		}
	})

	run("in a held store takedowns pass up to a twentieth, and lost prices take none of that", func(t *testing.T, s *e2e.Shop) {
		twentieth := s.Count("1.product", `{"term":{"displayable":true}}`) / 20
		s.Exec("UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2001 AND 2300; INSERT INTO ti_delta_catentry SELECT 10001, generate_series(2001, 2050), 'U'")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 0, 0)
		s.Exec("UPDATE catentdesc SET published = 0 WHERE catentry_id = 2400" + e2e.EntryRow(2400, "U") + e2e.EntryRow(2051, "U"))
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 1, 1)
		s.Exec("UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2301 AND 2360; INSERT INTO ti_delta_catentry SELECT 10001, generate_series(2301, 2360), 'U'")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, twentieth, twentieth)
	})

	run("in a held store a recalled item leaves its product, though that has lost its price", func(t *testing.T, s *e2e.Shop) {
		s.Exec(badLoad + reportAll)
		s.Fails(1, "the brake holds", "wait")
		s.Exec("UPDATE offerprice SET price = 0 WHERE offer_id = 3011; UPDATE catentry SET markfordelete = 1 WHERE catentry_id = 302" + e2e.EntryRow(302, "D"))
		s.Fails(1, "the brake holds", "wait")
		if items := s.Field("1.product", documentID(300), "relationship.item"); !strings.Contains(items, "301") || strings.Contains(items, "302") {
			t.Errorf("the product lists the items %s", items)
		}
		s.Exec("UPDATE offerprice SET price = 249 WHERE offer_id = 3011; UPDATE catentry SET markfordelete = 0 WHERE catentry_id = 302")
	})

	run("a second hold gives the prices that search has now", func(_ *testing.T, s *e2e.Shop) {
		s.Change("UPDATE offerprice SET price = 0 WHERE offer_id = 2001" + e2e.EntryRow(2001, "U"))
		s.Exec(badLoad + reportAll)
		s.Fails(1, `"SKU-2001" from 20.00 USD to 0.00 USD, "SKU-2002" from 20.00 USD`, "wait")
		s.Change(mendAll + "; UPDATE offerprice SET price = 35 WHERE offer_id BETWEEN 2001 AND 2400" + reportAll)
		s.Exec(badLoad + reportAll)
		s.Fails(1, `"SKU-2001" from 35.00 USD to 0.00 USD, "SKU-2002" from 35.00 USD`, "wait")
	})

	run("a load that pauses between its parts is judged as a whole", func(t *testing.T, s *e2e.Shop) {
		s.Change("UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2001 AND 2090; UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2091 AND 2180" + reportAll)
		s.Exec("UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2181 AND 2260" + reportAll)
		s.Fails(1, "(0 would vanish, 90 be hidden, and 170 lose their price", "wait")
		expectHarmed(t, s, 180, 180)
		// Publish the 90 hidden entries again. The harm falls below the limit, so the brake must release the store.
		s.Change("UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 2001 AND 2090" + reportAll)
		expectHarmed(t, s, 170, 170)
	})

	run("a fan-out that would empty the store is held", func(t *testing.T, s *e2e.Shop) {
		s.Exec("UPDATE catgroup SET markfordelete = 1 WHERE catgroup_id = 3" + e2e.CategoryRow(3, "D"))
		s.Fails(1, "from displayable to gone", "wait")
		expectHarmed(t, s, 0, 0)
		s.Exec("UPDATE catgroup SET markfordelete = 0 WHERE catgroup_id = 3" + e2e.CategoryRow(3, "U"))
	})

	run("a load that only capture reports is held, and a change of the store's settings does not force it", func(t *testing.T, s *e2e.Shop) {
		s.Must("capture", "install")
		defer s.Must("capture", "remove")
		s.Exec(badLoad)
		s.Fails(1, "the brake holds", "wait")
		s.Exec("UPDATE store SET directory = directory || '2'")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 0, 0)
	})

	run("force lets one load through, with what nobody reported, and not the next", func(t *testing.T, s *e2e.Shop) {
		s.Exec(badLoad + "; INSERT INTO ti_delta_catentry SELECT 10001, generate_series(2001, 2200), 'U'")
		s.Fails(1, "the brake holds", "wait")
		s.Must("resume", "--force")
		s.Wait()
		expectHarmed(t, s, 280, 280)
		s.Change(mendAll + reportAll)
		s.Exec(badLoad + reportAll)
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 0, 0)
		s.Must("verify", "--repair", "--force")
		s.Wait()
		expectHarmed(t, s, 280, 280)
	})
}

// The reload function returns SQL that inserts some of the entries of addEntries again, with new ids but the same part numbers.
func reload(first, last, offset, price int) string {
	return fmt.Sprintf(`;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id + %[3]d, 'ItemBean', 'SKU-' || id FROM added WHERE id BETWEEN %[1]d AND %[2]d;
		INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT id + %[3]d, -1, id, 1 FROM added WHERE id BETWEEN %[1]d AND %[2]d;
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 3, id + %[3]d FROM added WHERE id BETWEEN %[1]d AND %[2]d;
		INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id + %[3]d, 1, id + %[3]d FROM added WHERE id BETWEEN %[1]d AND %[2]d;
		INSERT INTO offerprice (offer_id, currency, price) SELECT id + %[3]d, 'USD', %[4]d FROM added WHERE id BETWEEN %[1]d AND %[2]d;
		INSERT INTO ti_delta_catentry SELECT 10001, id + %[3]d, 'U' FROM added WHERE id BETWEEN %[1]d AND %[2]d`, first, last, offset, price)
}

func TestEntriesAreCountedByPartNumber(t *testing.T) {
	t.Parallel()
	s := largerShop(t)
	s.Start()
	s.Wait()
	const deleteAdded = `WITH gone AS (DELETE FROM catentry WHERE partnumber LIKE 'SKU-2___' RETURNING catentry_id)
		INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'D' FROM gone`
	expectEachOnce := func(when string) {
		t.Helper()
		shown := s.Count("1.product", `{"prefix":{"identifier.sku.raw":"SKU-2"}}`)
		if shown != entries || harmed(s) != 0 {
			t.Fatalf("%s, %d entries are shown, and %d part numbers are harmed", when, shown, harmed(s))
		}
	}

	s.Change(deleteAdded + reload(2001, 2400, 100_000, 20))
	expectEachOnce("after a catalog came back under new ids")
	s.ExpectModel()

	s.Exec(deleteAdded + reload(2001, 2400, 200_000, 0))
	s.Fails(1, "400 lose their price", "wait")
	expectEachOnce("after it came back with no prices")

	s.Exec("DELETE FROM catentry WHERE catentry_id = 202001" + e2e.EntryRow(102001, "D") + reload(2001, 2001, 400_000, 20))
	s.Fails(1, "399 lose their price", "wait")
	expectEachOnce("after one came back alone in the held store")

	s.Exec(deleteAdded)
	s.Fails(1, "400 would vanish", "wait")
	s.Exec(reload(2001, 2050, 300_000, 20)) // 50 entries are few enough for the live lane
	s.Fails(1, "350 would vanish", "wait")
	expectEachOnce("while it comes back in parts")
	s.Change(reload(2051, 2400, 300_000, 20))
	expectEachOnce("after it came back in parts")
	s.ExpectModel()
}

func TestForceActsOnlyOnItsStoreAndOnlyAtItsEnd(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec(addEntries)
	engine := s.ProxyEngine()
	s.Start()
	s.Wait()
	expectFree := func(when string, inFirst, inSecond int) {
		t.Helper()
		const free = `{"term":{"prices.offer.usd":0}}`
		if first, second := s.Count("1.product", free), s.Count("2.product", free); first != inFirst || second != inSecond {
			t.Fatalf("%s, %d and %d entries cost nothing in the two stores", when, first, second)
		}
	}
	const zeroAll = "UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2001 AND 2400" + reportAll
	s.Exec(zeroAll)
	s.Fails(1, "resume --force --store 2", "wait")
	s.Fails(1, "does not hold store 7", "resume", "--force", "--store", "1", "--store", "7")
	s.Fails(2, "--store needs --force", "resume", "--store", "1")

	reached, release := engine.Stall(func(r *http.Request, _ []byte) bool {
		return r.Method == http.MethodPut && strings.Count(r.URL.Path, "/") == 1 // this request creates an index
	})
	s.Must("resume", "--force")
	e2e.Eventually(t, "the rebuild is under way", reached)
	s.Exec(zeroAll)
	s.WaitIsBlockedBy("the rebuild")
	s.Must("cancel")
	release()
	s.Fails(1, "the brake holds store 1", "wait")
	expectFree("after the forced rebuild was cancelled", 0, 0)
	if problems := s.Status().Problems; len(problems) != 2 || strings.Contains(strings.Join(problems, ""), "owed") {
		t.Errorf("the problems are %q, want the two holds alone", problems)
	}

	s.Must("resume", "--force", "--store", "1")
	if said := s.Fails(1, "the brake holds store 2", "wait").Stderr; strings.Contains(said, "store 1") {
		t.Errorf("wait says %s", said)
	}
	expectFree("after store 1 was released", entries, 0)

	s.Change(mendAll + reportAll)
	s.Exec(zeroAll)
	s.Fails(1, "the brake holds store 1", "wait")
	s.Must("verify", "--repair", "--force", "--store", "2")
	s.Fails(1, "the brake holds store 1", "wait")
	expectFree("after store 2 was repaired by force", 0, entries)
}

func TestForcedRepairKeepsTheHarmOfAStoreThatItSkips(t *testing.T) {
	t.Parallel()
	s := e2e.NewShop(t, testbed.Sample())
	instanceProxy := s.ProxyEngine()
	s.Start()
	s.Wait()
	s.Exec("INSERT INTO tidelta.harmed (store_id, kind, source_id, listing) VALUES (1, 'product', 9, '{}'), (2, 'product', 9, '{}')")
	// Stall the instance's requests to create indexes. Otherwise it could rebuild store 1, which the test marks as stale,
	// before verify has compared the other stores.
	_, allowRebuilds := instanceProxy.Stall(func(_ *http.Request, body []byte) bool { return strings.Contains(string(body), "gc_deletes") })
	reached, release := s.ProxyEngine().Stall(func(r *http.Request, _ []byte) bool { return strings.HasSuffix(r.URL.Path, "_mget") })
	verify := s.Launch("verify", "--repair", "--force")
	e2e.Eventually(t, "verify is under way", reached)
	s.Exec("UPDATE tidelta.target SET stale_since = now(), stale_reason = 'a test' WHERE store_id = 1")
	release()
	isHarmed := func(store int) bool {
		return s.Int("SELECT count(*) FROM tidelta.harmed WHERE store_id = $1", store) > 0
	}
	e2e.Eventually(t, "the harm to store 2 is accepted", func() bool { return !isHarmed(2) })
	allowRebuilds()
	verify.Exit()
	if !isHarmed(1) {
		t.Error("the harm to store 1 was accepted, although the store was not repaired")
	}
}
