package adopt

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/inspect/explain"
	"tidelta/internal/search"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

func TestExplainBlamesOnlyWhatCouldGiveAPrice(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	shop.Exec(`DELETE FROM offer WHERE catentry_id IN (610, 401); UPDATE catentdesc SET published = 0 WHERE catentry_id IN (201, 202);
		INSERT INTO catentry (catentry_id, catenttype_id, partnumber) VALUES (620, 'DynamicKitBean', 'KIT');
		INSERT INTO catentdesc (catentry_id, language_id, name) VALUES (620, -1, 'Kit');
		INSERT INTO catgpenrel (catalog_id, catgroup_id, catentry_id) VALUES (10001, 4, 620);
		INSERT INTO catentrel (catentry_id_parent, catentry_id_child, catreltype_id) VALUES (620, 420, 'DYNAMIC_KIT_COMPONENT')`)
	shop.Start()
	shop.Wait()
	for sku, want := range map[string]string{
		"WEEKEND": "it has no offer; a package is priced only by an offer of its own, never by its components",
		"KIT":     "it has no offer",
		"KITCHEN": "it has no offer; and its components have no sum, for want of a price for KETTLE-1L",
		"SOCKS":   "only items that are not published have an offer that counts",
	} {
		if text := shop.Must("explain", sku, "--store", "1"); !strings.Contains(text, "it has no price, because "+want+" (") {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// inMenu lists the identifiers in the menu that the Query API serves for a store, in its default language and catalog.
func inMenu(t *testing.T, s *e2e.Shop, store string) (identifiers []string) {
	engine, err := search.New(search.Config{URL: testbed.Setting(t, "TIDELTA_SEARCH_URL")})
	testbed.Must(t, err)
	reply, err := query.New(engine, s.Env).Categories(t.Context(), url.Values{"storeId": {store}, "depthAndLimit": {"*"}})
	testbed.Must(t, err)
	for open := reply.Contents; len(open) > 0; open = append(open[1:], open[0].Children...) {
		identifiers = append(identifiers, open[0].Identifier)
	}
	return identifiers
}

func TestExplainCallsACategoryLiveOnlyIfTheMenuLeadsToIt(t *testing.T) {
	shop := e2e.NewShop(t, testbed.Sample())
	// The category Camping is unpublished, but its child Rainwear is also under Clothing. The outlet's default contract
	// excludes every entry in the category Socks.
	shop.Exec(`UPDATE catgrpdesc SET published = 0 WHERE catgroup_id = 4;
		INSERT INTO trading (trading_id) VALUES (4000000000000000002) ON CONFLICT DO NOTHING;
		INSERT INTO termcond (termcond_id, trading_id, tcsubtype_id, bigintfield1) VALUES (90, 4000000000000000002, 'CatalogFilterTC', 90);
		INSERT INTO catfilter (catfilter_id, storeent_id, catalog_id, identifier) VALUES (90, 2, 10001, 'Outlet');
		INSERT INTO cfproductset (cfproductset_id, catfilter_id, productset_id, type) VALUES (90, 90, 90, 0);
		INSERT INTO prsetcerel (productset_id, catentry_id) VALUES (90, 200), (90, 201), (90, 202)`)
	shop.Start()
	shop.Wait()
	expect := func(identifier string, state explain.State, why string) {
		t.Helper()
		var report explain.Report
		text := shop.Must("explain", identifier, "--store", "2", "--json")
		testbed.Must(t, json.Unmarshal([]byte(text), &report))
		verdict, served := report.Categories[0].Verdict, slices.Contains(inMenu(t, shop, "2"), identifier)
		if verdict.State != state || served != (state == explain.Live) || !strings.Contains(text, why) {
			t.Errorf("%s: want %s and %q; being in the menu is %t, and the verdict %+v", identifier, state, why, served, verdict)
		}
	}
	expect("Jackets", explain.Live, "")
	expect("Rainwear", explain.Live, "")
	expect("Shelter", explain.Hidden, "not published: “Camping”")
	expect("Tents", explain.Hidden, "not published: “Camping”")
	expect("Socks", explain.Hidden, "leaves no entry in it or below it")

	shop.MustEngine(http.MethodPost, shop.Path("2.category")+"/_delete_by_query?refresh", `{"query":{"term":{"id.catgroup":"1"}}}`, nil)
	expect("Jackets", explain.Unreported, "one of “Jackets”, “Clothing” is missing from search")
	shop.Exec("INSERT INTO tidelta.dead_letter (kind, source_id, name, reason, retry_at) VALUES ('category', 1, 'Clothing', 'refused', now() + '1 hour')")
	expect("Jackets", explain.Stuck, "“Clothing” above it could not be written")
}
