package changes

import (
	"bytes"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

func TestLanes(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	engine := shop.ProxyEngine()
	shop.Start()
	shop.Wait()
	names := func(events []event.Event, id int64) bool {
		return slices.ContainsFunc(events, func(e event.Event) bool { return slices.Contains(e.IDs, id) })
	}

	t.Run("a price fix passes a feed that is stuck", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		stuck, release := engine.Stall(func(_ *http.Request, body []byte) bool { return bytes.Contains(body, []byte("FEED-")) })
		s.Exec(`INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'FEED-' || id FROM generate_series(2001, 2400) id;
			INSERT INTO catgpenrel SELECT 10001, 3, generate_series(2001, 2400);
			INSERT INTO ti_delta_catentry SELECT 10001, generate_series(2001, 2400), 'U'`)
		e2e.Eventually(t, "the feed reaches the engine", stuck)
		s.Exec(rename(420, "Fixed") + e2e.EntryRow(420, "U"))
		nameArrives(t, s, "Fixed")
		s.WaitIsBlockedBy("product.bulk")
		release()
		s.Wait()
		if live := s.Events(index.Product, event.Live, since); names(live, 2001) || !names(live, 420) || names(live, 600) {
			t.Errorf("the live topic must have the fix, and neither the feed nor a near dependent: %+v", live)
		}
		e2e.Eventually(t, "the fix's round has taken its bundle along", func() bool { return s.LiveHistoryNames(600, since) })
		s.ExpectModel()
	})

	t.Run("a renamed root sends its many entries to the bulk lane", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		s.Change("UPDATE catgrpdesc SET name = 'Apparel' WHERE catgroup_id = 1" + e2e.CategoryRow(1, "U"))
		if names(s.Events(index.Product, event.Live, since), 2001) || !names(s.Events(index.Product, event.Bulk, since), 2001) {
			t.Error("the entries below it are in the wrong lane")
		}
		s.ExpectModel()
	})

	t.Run("a burst of entries recomputes their category together", func(t *testing.T) {
		s := shop.In(t)
		var writes atomic.Int32
		engine.Intercept(func(_ http.ResponseWriter, r *http.Request, body []byte) bool {
			if r.URL.Path == "/_bulk" && bytes.Contains(body, []byte(`"_id":"1--1-10001-3"`)) {
				writes.Add(1)
			}
			return false
		})
		since := time.Now()
		s.Change(`DO $$ BEGIN FOR id IN 2001..2400 LOOP
			INSERT INTO catentryattr VALUES (id, 14, 141, '2');
			INSERT INTO ti_delta_catentry VALUES (10001, id, 'U');
			COMMIT;
		END LOOP; END $$`)
		if names(s.Events(index.Category, event.Live, since), 3) {
			t.Error("facets are refreshed in the live lane, which does not coalesce")
		}
		// The upper bound is generous, because the number of writes for a burst of changes depends on the machine's speed.
		if got := writes.Load(); got < 1 || got > 20 {
			t.Errorf("the category was written %d times for 400 entries", got)
		}
		s.Expect("1.category", "1--1-10001-3", "facets.packweight.attribute.id", `"14"`)
	})

	t.Run("reindex takes the live lane, and refuses an unknown part number", func(t *testing.T) {
		s, since := shop.In(t), time.Now()
		s.Exec(rename(420, "Unreported"))
		s.Fails(1, `"NO-SUCH"`, "reindex", "KETTLE", "NO-SUCH")
		s.Must("reindex", "STOVE")
		nameArrives(t, s, "Unreported")
		if live := s.Events(index.Product, event.Live, since); !names(live, 420) || names(live, 200) {
			t.Errorf("the live lane has %+v", live)
		}
	})

	t.Run("near dependents that do not fit into the round are published", func(t *testing.T) {
		s := shop.In(t)
		s.Change(`INSERT INTO catentry (catentry_id, catenttype_id, partnumber)
				SELECT id, CASE id % 100 WHEN 0 THEN 'ProductBean' ELSE 'ItemBean' END, 'KIN-' || id FROM generate_series(3000, 3599) id;
			INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id)
				SELECT id - id % 100, id, 'PRODUCT_ITEM' FROM generate_series(3000, 3599) id WHERE id % 100 > 0;
			INSERT INTO catgpenrel SELECT 10001, 3, generate_series(3000, 3500, 100);
			INSERT INTO ti_delta_catentry SELECT 10001, generate_series(3000, 3599), 'U'`)
		// Block the consumer's first write until the events for all six products are on the topic. The consumer then reads
		// all six events in one fetch.
		stuck, release := engine.Stall(func(_ *http.Request, body []byte) bool { return bytes.Contains(body, []byte("First")) })
		s.Exec(rename(420, "First") + e2e.EntryRow(420, "U"))
		e2e.Eventually(t, "a round reaches the engine", stuck)
		since := time.Now()
		s.Exec(`INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT generate_series(3000, 3500, 100), -1, 'Inherited', 1;
			INSERT INTO ti_delta_catentry SELECT 10001, generate_series(3000, 3500, 100), 'U'`)
		e2e.Eventually(t, "they are published", func() bool { return len(s.Events(index.Product, event.Live, since)) >= 6 })
		release()
		s.Wait()
		if !slices.ContainsFunc(s.Events(index.Product, event.Live, since), func(e event.Event) bool { return e.Action == event.Build }) {
			t.Error("594 items were taken along")
		}
		s.ExpectModel()
	})
}
