package api

import (
	"strconv"
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// plainCounts maps each total in a rebuild's report to a SQL FROM clause. Counting that clause's rows must give the total.
var plainCounts = map[string]string{
	"allowed.attribute.values":        "attrval WHERE valusage = 1 OR valusage = 2",
	"allowed.value.attributes":        "attr WHERE attrusage = 1",
	"assigned.attribute.values":       "attrval WHERE valusage IS NULL",
	"assigned.value.attributes":       "attr WHERE attrusage = 2 OR attrusage IS NULL",
	"attribute.values":                "attrval",
	"attributes":                      "attr",
	"b2b.storefront.asset.stores":     "store WHERE storetype = 'BMP'",
	"b2b.stores":                      "store WHERE storetype = 'BMH'",
	"b2c.storefront.asset.stores":     "store WHERE storetype = 'MPS'",
	"b2c.stores":                      "store WHERE storetype = 'MHS'",
	"catalog.asset.stores":            "store WHERE storetype = 'CPS'",
	"catalogs":                        "catalog WHERE catalog_id IN (SELECT catalog_id FROM storecat)",
	"categories":                      "catgroup",
	"catentries":                      "catentry",
	"catentry.attributes":             "catentryattr",
	"catentry.defining.attributes":    "catentryattr WHERE usage = '1'",
	"catentry.descriptive.attributes": "catentryattr WHERE usage = '2'",
	"contracts":                       "contract WHERE state = 3",
	"facetable.attributes":            "attr WHERE facetable = 1",
	"inventories":                     "inventory",
	"items":                           "catentry WHERE catenttype_id = 'ItemBean'",
	"master.catalogs":                 "catalog WHERE catalog_id IN (SELECT catalog_id FROM storecat WHERE mastercatalog = '1')",
	"offer.pricelists":                "tradeposcn WHERE type = 'S' AND markfordelete = 0 AND tradeposcn_id IN (SELECT tradeposcn_id FROM catgrptpc)",
	"offerprices":                     "offerprice",
	"offers":                          "offer WHERE published = 1 AND tsrange(startdate, enddate) @> (now() AT TIME ZONE 'UTC')",
	"other.catenties":                 "catentry WHERE catenttype_id <> 'ItemBean' AND catenttype_id <> 'ProductBean'",
	"pricelists":                      "tradeposcn",
	"products":                        "catentry WHERE catenttype_id = 'ProductBean'",
	"stores":                          "store",
	"supported.languages":             "language WHERE language_id IN (SELECT l.language_id FROM storelang l, store WHERE storeent_id = store_id AND storetype IN ('MHS', 'BMH'))",
}

func expectTotals(t *testing.T, shop *e2e.Shop, r report) {
	t.Helper()
	want := map[string]string{}
	for name, rows := range plainCounts {
		want["total."+name] = strconv.Itoa(shop.Int("SELECT count(*) FROM " + rows))
	}
	expectEqual(t, "totals", want, r.Database)
}

func TestLumaTotalsEqualPlainCounts(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Luma(t))
	// A rebuild counts its totals when it starts, before any event is consumed. So the test needs no consumers.
	c := connect(t, shop, shop.Start("--roles", "poller,api"))
	var r report
	e2e.Eventually(t, "the first build has its totals", func() bool {
		if status, _ := c.send("GET /readyz", ""); status == 200 && len(c.runs("")) > 0 {
			r = c.report(c.runs("")[0].Run)
		}
		return len(r.Database) > 0
	})
	expectTotals(t, shop, r)
	expectEqual(t, "stores", "1, 2", r.Parameters["store"])
}
