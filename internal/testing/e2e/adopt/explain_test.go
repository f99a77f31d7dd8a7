package adopt

import (
	"net/http"
	"slices"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/inspect/explain"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func explained(t *testing.T, s *e2e.Shop, sku string) (report explain.Report) {
	testbed.Must(t, json.Unmarshal([]byte(s.Must("explain", sku, "--store", "1", "--json")), &report))
	return report
}

func TestExplain(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Exec(`UPDATE offer SET enddate = '2001-02-03' WHERE catentry_id = 420; DELETE FROM catgrprel WHERE catgroup_id_child = 6`)
	instance := shop.Start()
	shop.Wait()
	sku := func(id int) (partNumber string) {
		testbed.Must(t, shop.Conn.QueryRow(t.Context(), "SELECT partnumber FROM catentry WHERE catentry_id = $1", id).Scan(&partNumber))
		return partNumber
	}

	t.Run("names why an entry is hidden", func(t *testing.T) {
		for id, want := range map[int]struct {
			code       explain.Code
			searchable bool
		}{
			800: {explain.MarkedForDelete, false}, 700: {explain.OffStorePath, false}, 810: {explain.NoCategory, false},
			301: {explain.NoCategory, false}, 104: {explain.Unpublished, false}, 420: {explain.NoValidOffer, true}, 100: {"", true},
		} {
			entry := explained(t, shop.In(t), sku(id)).Entries[0]
			store := entry.Stores[0]
			english := store.Documents[slices.IndexFunc(store.Documents, func(d explain.Document) bool { return d.Locale == "en_US" && d.Catalog == 10001 })]
			reasons := append(slices.Concat(entry.Reasons, store.Reasons, english.Reasons), explain.Reason{})
			if reasons[0].Code != want.code || english.Searchable != want.searchable || english.Problem != "" {
				t.Errorf("%d: want %+v, got %v and %+v", id, want, reasons, english)
			}
		}
		shop.In(t).Fails(1, "no entry or category has this name", "explain", "nothing'; --")
		shop.In(t).Fails(2, "store 10501 is not one", "explain", sku(100), "--store", "10501")
	})

	t.Run("names what set a price, and why other offers do not count", func(t *testing.T) {
		s := shop.In(t)
		expectText(t, s.Must("explain", sku(100)), "119.00 USD: cheapest item, offer ", "99.00 USD: cheapest item", "not a live standard list")
		expectText(t, s.Must("explain", sku(401)), "31.50 USD: own offer, offer ", "it is for at least")
		expectText(t, s.Must("explain", sku(420)), "does not count: it ended at 2001-02-03")
	})

	t.Run("gives both values of a field that differs", func(t *testing.T) {
		s := shop.In(t)
		s.Exec("UPDATE catentry SET mfname = 'Other' WHERE catentry_id = 400")
		was := s.Field("1.product", "1--1-10001-400", "manufacturer.raw")
		expectText(t, s.Must("explain", sku(400)), `brand: "Other" in the database and `+was+" in the index")
		s.MustEngine(http.MethodDelete, s.Path("1.product")+"/_doc/1--1-10001-200", "", nil)
		expectText(t, s.Must("explain", sku(200)), "not searchable; the index lacks the document")
	})

	t.Run("finds where a change is waiting", func(t *testing.T) {
		s := shop.In(t)
		instance.Stop()
		poller := s.Start("--roles", "poller")
		s.Exec(e2e.EntryRow(100, "U"))
		e2e.Eventually(t, "the change is in Kafka", func() bool {
			return s.Int("SELECT (SELECT count(*) FROM ti_delta_catentry) + (SELECT count(*) FROM tidelta.outbox)") == 0
		})
		poller.Stop()
		s.Must("pause")
		s.Must("reindex", sku(101))
		s.Exec(e2e.CategoryRow(1, "U"))
		expectText(t, s.Must("explain", sku(100)), "indexing is paused", "STUCK: a change is held back by the pause", "a change to it is waiting to be written (in the topic",
			"its relative "+sku(101)+" is waiting to be picked up (in the outbox)", "“Clothing” is waiting to be picked up (in ti_delta_catgroup)")
	})

	t.Run("does without Kafka and the engine", func(t *testing.T) {
		proxy := e2e.FreeAddress(t)
		s := shop.In(t).With("TIDELTA_SEARCH_URL", "http://"+proxy, "TIDELTA_KAFKA_BROKERS", proxy)
		expectText(t, s.Must("explain", sku(810)), "the index was not read", "in no category", "warning: cannot reach the search engine", "may be waiting in Kafka")
	})
}
