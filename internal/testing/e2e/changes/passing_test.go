package changes

import (
	"reflect"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/testbed"
)

// manyKeys is SQL that adds 1,200 entries with prices and stock.
// That is more than tidelta handles at once in a batch, in a query of the sweep, or in a page of the outbox.
const manyKeys = `CREATE TEMPORARY TABLE added AS SELECT generate_series(2001, 3200) AS id;
	DELETE FROM storeent WHERE storeent_id = 2; DELETE FROM storelang WHERE language_id = -3; DELETE FROM offer WHERE offer_id IN (TABLE added);
	INSERT INTO catentry (catentry_id, catenttype_id, partnumber) SELECT id, 'ItemBean', 'SKU-' || id FROM added;
	INSERT INTO catentdesc (catentry_id, language_id, name, published) SELECT id, -1, id, 1 FROM added;
	INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) SELECT 10001, 3, id FROM added;
	INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) SELECT id, 1, id FROM added;
	INSERT INTO offerprice (offer_id, currency, price) SELECT id, 'USD', 20 FROM added;
	INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity) SELECT id, 11, 1, 5 FROM added`

func TestWhatWasBuiltFromAPassingStateIsMendedWithNoReport(t *testing.T) {
	t.Parallel()
	pass := func(passing edits.Passing, build ...string) {
		// A "passing state" is a database change that is soon undone, with neither step reported to tidelta. Each one gets its
		// own shop. In a shared shop, the repairs for one passing state could also repair the next, and hide a failure.
		t.Run(passing.Description, func(t *testing.T) {
			t.Parallel()
			// Make healing rest for a day after its first pass, as in a large shop, so that it makes none of the repairs.
			s := e2e.NewShop(t, testbed.Sample()).WithDefaults().With("TIDELTA_HEAL_REST", "24h", "TIDELTA_HEAL_RATE", "100000")
			s.Exec(manyKeys)
			s.AwaitCounts()
			s.Start()
			s.Wait()
			e2e.Eventually(t, "healing rests", func() bool { return s.Int("SELECT passes FROM tidelta.healing") > 0 })
			before := s.Documents()
			testbed.Must(t, passing.Hidden(t.Context(), s.URL, func() {
				s.Must(build...)
				if reflect.DeepEqual(s.Documents(), before) {
					t.Fatal("no document was built from the state")
				}
			}))
			s.ExpectToConverge()
		})
	}

	pass(edits.StockReload, "verify", "--repair")
	for _, passing := range edits.Passings {
		pass(passing, "wait")
	}
}
