// Package writes tests what is not written: documents that have not changed, and loads that the brake holds.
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
	// entries are those from 2001 on, which the tests add to the sample.
	entries   = 400
	reportAll = "; INSERT INTO ti_delta_catentry SELECT 10001, catentry_id, 'U' FROM catentry ON CONFLICT DO NOTHING"
	mendAll   = "UPDATE offerprice SET price = 20 WHERE offer_id BETWEEN 2001 AND 2400; UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 2001 AND 2400"
	// badLoad zeroes 220 prices and hides 120 entries, of which 60 are the same.
	badLoad = "UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2001 AND 2220; UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2161 AND 2280"
)

// largerShop has one store, with one document for each entry.
func largerShop(t *testing.T) *e2e.Shop {
	s := e2e.NewShop(t, testbed.Sample())
	s.Exec(`DELETE FROM storeent WHERE storeent_id = 2; DELETE FROM storelang WHERE language_id = -3; DELETE FROM catalog WHERE catalog_id = 10502;
		DELETE FROM offer WHERE offer_id BETWEEN 2001 AND 2400;
		CREATE TEMPORARY TABLE added AS SELECT generate_series(2001, 2400) AS id;
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'SKU-' || id FROM added;
		INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT id, -1, id, 1 FROM added;
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 3, id FROM added;
		INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM added;
		INSERT INTO offerprice (offer_id, currency, price) SELECT id, 'USD', 20 FROM added`)
	return s
}

func documentID(id int) string { return fmt.Sprint("1--1-10001-", id) }

// harmed counts the added entries that search no longer offers.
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
			s.Exec("DELETE FROM tidelta.harmed") // or this test's harm would use up what the next may do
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
		response, err := http.Get("http://" + instance.Address + "/metrics")
		testbed.Must(t, err)
		defer response.Body.Close()
		if page, _ := io.ReadAll(response.Body); !strings.Contains(string(page), "\ntidelta_brake_held 1\n") {
			t.Error("no metric says that a store is held")
		}
		if out := s.Must("trace", "SKU-2001"); !strings.Contains(out, "stopped by the brake") {
			t.Errorf("trace says %s", out)
		}
		s.Fails(1, "the brake holds", "rebuild")
		s.Fails(1, "the brake holds", "verify", "--repair")
		s.Must("resume")

		s.Exec("UPDATE catentdesc SET published = 0 WHERE catentry_id = 2400" + e2e.EntryRow(2400, "U"))
		s.Must("reindex", "SKU-2001")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 2, 2)

		// Nothing reports the mending, and one entry stays hidden.
		s.Exec("UPDATE offerprice SET price = 21 WHERE offer_id BETWEEN 2001 AND 2220; UPDATE catentdesc SET published = 1 WHERE catentry_id BETWEEN 2162 AND 2280")
		e2e.Eventually(t, "what was held has arrived", func() bool {
			return s.Field("1.product", documentID(2002), "prices.offer.usd") == "21" && s.Field("1.product", documentID(2161), "displayable") == "false"
		})
		if !s.Status().OK {
			t.Errorf("the problems are %q", s.Status().Problems)
		}
	})

	run("a load that commits row by row harms a twentieth at most, though somebody waits for it", func(t *testing.T, s *e2e.Shop) {
		load := func(from, to int) {
			s.Exec(fmt.Sprintf(`DO $$ BEGIN FOR id IN %d..%d LOOP
				UPDATE offerprice SET price = 0 WHERE offer_id = id; INSERT INTO ti_delta_catentry VALUES (10001, id, 'U') ON CONFLICT DO NOTHING;
				COMMIT; PERFORM pg_sleep(0.01);
			END LOOP; END $$`, from, to))
		}
		load(2001, 2040)
		waiting := s.Launch("wait")
		load(2041, 2300)
		waiting.Exit() // its answer depends on how far the load had got
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 0, s.Count("1.product", e2e.All)/20)
	})

	run("a feed and small transactions share that twentieth", func(t *testing.T, s *e2e.Shop) {
		s.Change("UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2001 AND 2015" + reportAll)
		expectHarmed(t, s, 15, 15)
		s.Exec("UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2016 AND 2300; INSERT INTO ti_delta_catentry SELECT 10001, generate_series(2016, 2030), 'U'")
		s.Fails(1, "the brake holds", "wait")
		expectHarmed(t, s, 15, 15)
	})

	run("a load within the limit goes through", func(t *testing.T, s *e2e.Shop) {
		s.Change("UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2001 AND 2190" + reportAll)
		expectHarmed(t, s, 190, 190)
	})

	run("a load that pauses between its parts is judged as a whole", func(t *testing.T, s *e2e.Shop) {
		s.Change("UPDATE catentdesc SET published = 0 WHERE catentry_id BETWEEN 2001 AND 2090; UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2091 AND 2180" + reportAll)
		s.Exec("UPDATE offerprice SET price = 0 WHERE offer_id BETWEEN 2181 AND 2260" + reportAll)
		s.Fails(1, "(0 would vanish, 90 be hidden, and 170 lose their price", "wait")
		expectHarmed(t, s, 180, 180)
		// Mending the first part is enough, though the brake keeps the mending itself from search.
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
