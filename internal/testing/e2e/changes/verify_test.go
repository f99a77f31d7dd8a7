package changes

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/google/go-cmp/cmp"

	"tidelta/internal/control/verify"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// tamper changes, deletes and adds documents directly in the engine, without tidelta's knowledge.
func tamper(s *e2e.Shop) {
	product := s.Path("1.product")
	s.MustEngine(http.MethodPost, product+"/_update/"+stove, `{"doc":{"prices":{"offer":{"usd":1}},"note":"x"}}`, nil)
	s.MustEngine(http.MethodDelete, product+"/_doc/1--3-10001-100", "", nil)
	s.MustEngine(http.MethodPut, product+"/_doc/1--1-10001-31337", `{"type":"ghost"}`, nil)
	s.MustEngine(http.MethodPut, product+"/_doc/1--1-10001-810", `{"type":"unplaced"}`, nil)
	s.MustEngine(http.MethodPut, s.Path("2.category")+"/_doc/by%20hand", `{}`, nil)
	s.MustEngine(http.MethodPost, s.Path("store")+"/_update/2--1", `{"doc":{"default":{"currency":"XXX"}}}`, nil)
	s.MustEngine(http.MethodPost, s.Path("*")+"/_refresh", "", nil)
}

func TestVerify(t *testing.T) {
	testbed.Long(t)
	shop, instance := e2e.Indexed(t, testbed.Sample())

	t.Run("names each wrong document and its fields, and repairs them", func(t *testing.T) {
		s := shop.In(t)
		if out := s.Must("verify"); !strings.Contains(out, "Checked 198 documents") {
			t.Errorf("the sample has 198 documents, but: %s", out)
		}
		tamper(s)
		var report struct{ Findings []verify.Finding }
		testbed.Must(t, json.Unmarshal([]byte(s.Fails(1, "6 wrong", "verify", "--json").Stdout), &report))
		var got []string
		for _, finding := range report.Findings {
			got = append(got, strings.TrimPrefix(finding.String(), s.Env+"."))
		}
		slices.Sort(got)
		if diff := cmp.Diff([]string{
			`1.product different "1--1-10001-420" in ["note" "prices.offer.usd"]`,
			`1.product extra "1--1-10001-31337"`,
			`1.product extra "1--1-10001-810"`,
			`1.product missing "1--3-10001-100"`,
			`2.category extra "by hand"`,
			`store different "2--1" in ["default.currency"]`,
		}, got); diff != "" {
			t.Error(diff)
		}
		s.Fails(1, "2 wrong", "verify", "--store", "2")
		s.Fails(2, "store 7 is not one", "verify", "--store", "7")
		s.Must("verify", "--repair")
		s.ExpectModel()
	})

	t.Run("does not report a change in flight", func(t *testing.T) {
		s := shop.In(t)
		verifying := s.Launch("verify")
		for i := 0; !verifying.Exited(); i++ {
			s.Exec(rename(420, fmt.Sprint("Take ", i)) + e2e.EntryRow(420, "U") +
				fmt.Sprintf("UPDATE offerprice SET price = %d WHERE offer_id = 3011", 100+i) + e2e.EntryRow(301, "U") + // this item's price also shows in its product's document
				fmt.Sprintf("UPDATE catentry SET markfordelete = %d WHERE catentry_id = 500", i%2) + e2e.EntryRow(500, "U") + "SELECT pg_sleep(0.02)")
		}
		if verifying.Exit() != 0 {
			t.Error(verifying.Output())
		}
	})

	t.Run("reports a damaged document though rechecks keep naming it", func(t *testing.T) {
		s := shop.In(t)
		s.Wait()
		s.MustEngine(http.MethodPost, s.Path("1.product")+"/_update/"+stove, `{"doc":{"note":"x"}}`, nil)
		verifying := s.Launch("verify")
		for !verifying.Exited() {
			s.Exec("INSERT INTO tidelta.outbox (subject, keys, action, cause) VALUES ('product', '{420}', 'build', 'last-recheck'); SELECT pg_sleep(0.4)")
		}
		if verifying.Exit() != 1 || !strings.Contains(verifying.Output(), stove) {
			t.Errorf("verify says %s", verifying.Output())
		}
		s.Must("verify", "--repair")
	})

	t.Run("healing is on by default, mends the same with no command, and forgets vanished links", func(t *testing.T) {
		instance.Stop()
		s := shop.In(t)
		tamper(s)
		s.Exec(rename(401, "Unreported") + "; DELETE FROM massoccece")
		healing := s.With("TIDELTA_HEAL_RATE", "", "TIDELTA_HEAL_REST", "200ms").Start()
		e2e.Eventually(t, "all is healed", func() bool {
			return len(s.Differences()) == 0 && s.Int("SELECT count(*) FROM tidelta.link WHERE kind = 'a'") == 0
		})
		// Healing must have repaired the 6 changes made by tamper(). The rename may not count, as the sweep may repair it first.
		if state := s.Status().Healing; state.Healed < 6 {
			t.Errorf("status shows %+v", state)
		}

		s.Wait()
		// Add many documents for entries that do not exist. The database does not change, so only healing can find them.
		var ghosts strings.Builder
		for id := 70_000; id < 70_060; id++ {
			fmt.Fprintf(&ghosts, `{"index":{"_id":"1--1-10001-%d"}}`+"\n"+`{"id":{"catentry":"%[1]d"},"displayable":true}`+"\n", id)
		}
		s.Must("pause")
		s.MustEngine(http.MethodPost, s.Path("1.product")+"/_bulk?refresh=true", ghosts.String(), nil)
		before := s.Count("1.product", e2e.All)
		s.Must("resume")
		e2e.Eventually(t, "healing stops short of the mass delete", func() bool {
			return strings.Contains(strings.Join(s.Status().Problems, " "), "the brake holds store")
		})
		s.Fails(1, "--force", "verify", "--repair")
		if after := s.Count("1.product", e2e.All); after != before {
			t.Errorf("%d of %d documents are left", after, before)
		}
		s.Must("verify", "--repair", "--force")
		s.ExpectModel()
		e2e.Eventually(t, "healing goes on", func() bool { return s.Status().OK })
		healing.Stop()
	})

	t.Run("healing resumes where it was", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("UPDATE tidelta.healing SET kind = 'product', after_id = (SELECT max(catentry_id) FROM catentry), checked = 1000, passes = 0")
		s.With("TIDELTA_HEAL_RATE", "5000", "TIDELTA_HEAL_REST", "1h").Start()
		e2e.Eventually(t, "the pass ends", func() bool { return s.Int("SELECT passes FROM tidelta.healing") == 1 })
		// The test made healing resume its pass after the last entry, so healing must not have checked any more documents.
		if checked := s.Status().Healing.Checked; checked != 1000 {
			t.Errorf("the pass has checked %d documents", checked)
		}
	})
}
