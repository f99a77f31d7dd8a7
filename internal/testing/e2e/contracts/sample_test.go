// Package contracts tests what a buyer under a contract is shown, and at which prices.
package contracts

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
	"tidelta/transforms"
)

func TestMain(m *testing.M) { e2e.Main(m) }

const (
	token    = "the-storefronts-token"
	master   = "storeId=1&catalogId=10001&"
	guides   = master + "contractId=31&"
	campsite = master + "contractId=33&"
)

func startWithToken(t *testing.T, shop *e2e.Shop) shopper.Client {
	api := shopper.Start(t, shop.With("TIDELTA_QUERY_TOKEN", token))
	api.Header = http.Header{"Authorization": {"Bearer " + token}}
	return api
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.3000s", what, diff)
	}
}

func each[T any](list []T, text func(T) string) (texts []string) {
	for _, member := range list {
		texts = append(texts, text(member))
	}
	return texts
}

func rows(api shopper.Client, parameters string) string {
	return strings.Join(each(api.Products(parameters).Contents, given), ", ")
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}

// addContract returns SQL that adds a contract to store 1. Each term is a comma-separated list of SQL values for a TERMCOND row:
// the term's type, catalog filter, price rule, start time and end time.
func addContract(id int, terms ...string) string {
	text := fmt.Sprintf(`INSERT INTO contract (contract_id, name) VALUES (%d, 'Added'); INSERT INTO trading (trading_id) VALUES (%[1]d);
		INSERT INTO storecntr VALUES (1, %[1]d);`, id)
	for i, term := range terms {
		text += fmt.Sprintf("INSERT INTO termcond VALUES (%d, %d, %s);", 10*id+i, id, term)
	}
	return text
}

// The subtests share one indexed shop, with no capture triggers. Each subtest changes only its own contracts.
func TestOnTheSample(t *testing.T) {
	t.Parallel()
	shop, _ := e2e.Indexed(t, testbed.Sample())
	api := startWithToken(t, shop)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *e2e.Shop, shopper.Client)
	}{
		{"a buyer sees the range at its prices", rangeAndPrices},
		{"no call says anything of what is outside", nothingLeaks},
		{"facets and landing pages keep to the range", facetsAndLandingPages},
		{"the largest filter can be searched", largestFilter},
		{"a contract needs the token", needsTheToken},
		{"editing a filter rewrites no product", filterEdit},
		{"prices follow a rule and its lists", ruleEdit},
		{"terms begin and end by the clock", byTheClock},
		{"what cannot be evaluated fails closed and is named", failsClosed},
		{"explain says which row decided and how the price was reached", explained},
		{"the manual's query finds the range", manualsQuery},
		{"the documents are the model's", func(_ *testing.T, s *e2e.Shop, _ shopper.Client) { s.Wait(); s.ExpectModel() }},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, shop.In(t), api.In(t)) })
	}
}

func rangeAndPrices(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	for parameters, want := range map[string]string{
		master + "categoryId=1&orderBy=3":                    "200 at 12.5, 500 at 45, 100 at 119",
		guides + "categoryId=1&orderBy=4":                    "100 at 70, 500 at 40.5",
		master + "contractId=32&categoryId=1&orderBy=3":      "500 at 40.5, 100 at 70",
		guides + "categoryId=1&minPrice=41&maxPrice=70":      "100 at 70",
		guides + "categoryId=1&facet=price_usd:({30+TO+41])": "500 at 40.5",
		guides + "categoryId=1&orderBy=3&currency=EUR":       "100 at 103.5, 500",
		guides + "categoryId=6":                              "301 at 224.1", // the contract excludes the product, so its item is shown instead
		guides + "categoryId=3":                              "",
		"storeId=1&contractId=33&categoryId=20":              "", // the filter also applies in a sales catalog
		campsite + "partNumber=MUG-RUST&partNumber=MUG":      "410 at 8.25",
	} {
		equal(t, parameters, rows(api, parameters), want)
	}
	for parameters, want := range map[string]int{"categoryId=3": 0, "categoryId=3&searchTerm=socks": 0, "categoryId=2": 2, "categoryId=2&searchTerm=socks": 2} {
		equal(t, "the breadcrumbs of "+parameters, len(api.Products(guides+parameters).Breadcrumbs), want)
	}
	jacket := api.Products(guides + "id=100").Contents[0]
	equal(t, "the jacket's items and associations", each(slices.Concat(jacket.Items, jacket.Associations), given), []string{"101 at 70", "102 at 116.1", "103 at 107.1"})
	equal(t, "the jacket's grouping", jacket.Grouping, query.Grouping{Count: 3, MinPrice: "70", MaxPrice: "116.1"})
	equal(t, "the mug's grouping", api.Products(campsite + "searchTerm=MUG").Contents[0].Grouping, query.Grouping{Count: 1, MinPrice: "8.25", MaxPrice: "8.25"})
	equal(t, "the price's contract", jacket.Price[len(jacket.Price)-1].ContractID, "31")
	for _, facet := range api.Products(guides + "categoryId=2").Facets {
		if facet.Value == "price_usd" {
			equal(t, "the price facet", each(facet.Entry, func(e query.FacetEntry) string { return e.Label }), []string{"({50 TO 75])", "({100 TO 200])"})
		}
	}
}

func nothingLeaks(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	var calls []string
	for _, call := range []string{
		"products?categoryId=1", "products?categoryId=4", "products?searchTerm=socks", "products?searchTerm=tent", "products?searchTerm=mug",
		"products?id=100&id=200&id=300&id=301&id=302&id=410&id=600&id=610", "categories?depthAndLimit=*",
		"urls?identifier=ridge-tent&identifier=ridge-tent-3&identifier=rain-jacket&identifier=jackets",
	} {
		calls = append(calls, "/api/v2/"+call+"&")
	}
	for _, call := range []string{"suggestions", "keywordSuggestionsByTerm/soc", "keywordSuggestionsByTerm/jac", "productSuggestionsBySearchTerm/tr"} {
		calls = append(calls, "/store/1/sitecontent/"+call+"?")
	}
	replies := func(scope string) string {
		return strings.Join(each(calls, func(call string) string { return string(api.Get(query.Root + call + scope).Body) }), "\n")
	}
	ofDefault := replies(master)
	for scope, secrets := range map[string][]string{
		guides:   {`:"300"`, `"302"`, `"Ridge tent"`, "for three", `"299"`, `"ridge-tent"`, "ocks", "Merino", "Kitchen", "Emberkiln"},
		campsite: {`"412"`, "MUG-RUST", `"Rust"`, `Value":"9"`, "acket", "Clothing", `"Fernwick"`},
	} {
		text := replies(scope)
		for _, secret := range secrets {
			if !strings.Contains(ofDefault, secret) || strings.Contains(text, secret) {
				t.Errorf("%s must be shown by default, and not with %s", secret, scope)
			}
		}
	}
}

func facetsAndLandingPages(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	sizes := func(scope string) (labels []string) {
		for _, facet := range api.Products(scope + "categoryId=2").Facets {
			if facet.Value == "facets.12.value.raw" {
				labels = each(facet.Entry, func(e query.FacetEntry) string { return fmt.Sprint(e.Label, " ", e.Count) })
			}
		}
		return labels
	}
	equal(t, "the jackets' sizes", sizes(master), []string{"L 0", "M 1", "S 1"})
	equal(t, "without the size that only the socks have", sizes(guides), []string{"M 1", "S 1"})

	shop.Exec(`INSERT INTO srchtermassoc (srchtermassoc_id, associationtype, storeent_id, language_id) VALUES (41, 4, 1, -1), (42, 4, 1, -1);
		INSERT INTO srchterm (srchtermassoc_id, type, term) VALUES
			(41, 1, 'pitch'), (41, 2, '/ridge-tent?from=search'), (42, 1, 'blog'), (42, 2, 'https://blog.example/news')`)
	shop.Wait()
	for parameters, want := range map[string]string{
		master + "searchTerm=pitch":         "/ridge-tent?from=search",
		campsite + "searchTerm=pitch":       "/ridge-tent?from=search",
		guides + "searchTerm=pitch":         "",
		guides + "searchTerm=opening+hours": "/about-us",
		guides + "searchTerm=blog":          "https://blog.example/news",
	} {
		equal(t, parameters, api.Products(parameters).MetaData.Redirect, want)
	}
}

// largestFilter tests the largest catalog filter that tidelta accepts. Each condition is of the most expensive kind, which
// takes five clauses of the engine query: it excludes entries below a category that also has an included subcategory.
func largestFilter(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	const scope = master + "contractId=49&"
	ids := fmt.Sprintf("FROM generate_series(1001, %d) id;", 1000+(transforms.MaxFilterClauses-1)/5)
	shop.Exec(addContract(49, "'CatalogFilterTC', 49") + `INSERT INTO catfilter VALUES (49, 1, 10001, 'Largest');
		INSERT INTO cfcatgroup (cfcatgroup_id, catfilter_id, catgroup_id, type) VALUES (49, 49, 2, 1);
		INSERT INTO cfcatgroup (cfcatgroup_id, catfilter_id, catgroup_id, type) SELECT id, 49, 1, 0 ` + ids + `
		INSERT INTO cfcondgrp (cfcondgrp_id, cfcatgroup_id, conditionrelation) SELECT id, id, 0 ` + ids + `
		INSERT INTO cfcond (cfcond_id, cfcondgrp_id, type, propertyname, operator) SELECT id, id, 1, 'PartNumber', 'equals' ` + ids + `
		INSERT INTO cfcondval (cfcondval_id, cfcond_id, stringvalue) SELECT id, id, CASE id WHEN 1001 THEN 'SOCKS' ELSE 'NONE-' || id END ` + ids)
	shop.Wait()
	equal(t, "a category", rows(api, scope+"categoryId=1&orderBy=3"), "500 at 45, 100 at 119")
	equal(t, "a search with a typo and a facet", rows(api, scope+"searchTerm=storm+jackit&facet=price_usd:({100+TO+200])"), "100 at 119")
	shopper.Suggestions[query.KeywordSuggestion](api, "1", "keywordSuggestionsByTerm/sto?contractId=49")
	equal(t, "a long search", rows(api, scope+"langId=-3&searchTerm=wasserdichte+kinderjacke+mit+kapuzze+xylofon"), "")

	shop.Exec(`INSERT INTO cfcond (cfcond_id, cfcondgrp_id, type, propertyname, operator) VALUES (49, 1001, 1, 'PartNumber', 'contains');
		INSERT INTO cfcondval (cfcondval_id, cfcond_id, stringvalue) SELECT id, 49, id FROM generate_series(2001, 2005) id`)
	// Remove the oversized condition afterwards. The reference model has no limit on a filter's size, so a later
	// comparison with it would fail.
	defer shop.Exec("DELETE FROM cfcondval WHERE cfcond_id = 49; DELETE FROM cfcond WHERE cfcond_id = 49")
	shop.Wait()
	api.Refuses(http.StatusForbidden, "contractId", "/api/v2/products?categoryId=1&"+scope)
	says(t, shop.Must("status"), "they take 301 clauses of a search, and the limit is 300")
}

func needsTheToken(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	const page = "/api/v2/products?id=100&"
	equal(t, "caching", api.Get(query.Root+page+guides).Header.Get("Cache-Control"), "private, no-store")
	api.Refuses(http.StatusForbidden, "contractId", page+"storeId=2&contractId=31")

	tokenless := shopper.Start(t, shop)
	for _, caller := range []struct {
		shopper.Client
		header string
	}{{api, ""}, {api, "Bearer wrong"}, {api, "Basic " + token}, {tokenless, "Bearer "}, {tokenless, "Bearer " + token}} {
		caller.Header = http.Header{"Authorization": {caller.header}}
		for _, call := range []string{page, "/api/v2/categories?", "/api/v2/urls?identifier=a&", "/store/1/sitecontent/suggestions?"} {
			caller.Refuses(http.StatusForbidden, "contractId", call+guides)
		}
		equal(t, "the refusal of a contract that is not there", caller.Get(query.Root+page+master+"contractId=9").Body, caller.Get(query.Root+page+guides).Body)
		equal(t, "the default contract", rows(caller.Client, master+"id=100&contractId=4000000000000000001"), "100 at 119")
	}
}

func filterEdit(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	const page = master + "contractId=41&categoryId=1&orderBy=3"
	shop.Wait()
	// The tickets function returns the ticket of the latest batch that wrote an entry.
	// In the sample shop, only entries have ids from 100 to 999.
	tickets := func() int {
		return shop.Int("SELECT max(ticket) FROM tidelta.ledger WHERE source_id BETWEEN 100 AND 999")
	}
	before := tickets()
	shop.Exec(addContract(41, "'CatalogFilterTC', 41") + "INSERT INTO catfilter VALUES (41, 1, 10001, 'Edited')")
	shop.Wait()
	equal(t, "with no rows", rows(api, page), "200 at 12.5, 500 at 45, 100 at 119")
	shop.Exec(`INSERT INTO cfproductset VALUES (41, 41, 41, 0); INSERT INTO prsetcerel VALUES (41, 103), (41, 200);
		INSERT INTO cfcatgroup VALUES (41, 41, 4, 0)`)
	shop.Wait()
	equal(t, "without the cheapest jacket, the socks and what is also under Camping", rows(api, page), "100 at 129")
	shop.Exec(`ALTER TABLE prsetcerel DROP CONSTRAINT prsetcerel_catentry_id_fkey; DELETE FROM cfcatgroup WHERE catfilter_id = 41;
		INSERT INTO prsetcerel SELECT 41, id FROM generate_series(102, 3000) id WHERE id NOT BETWEEN 500 AND 501 ON CONFLICT DO NOTHING`)
	shop.Wait()
	equal(t, "without a long stretch of ids that has a gap", rows(api, page), "500 at 45, 100 at 129")
	equal(t, "the last batch of products", tickets(), before)
}

func ruleEdit(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	shop.Exec(addContract(42, "'PriceRuleTC', NULL, '42'") + `INSERT INTO pricerule VALUES (42, 1, 'Outer'), (43, 1, 'Inner');
		INSERT INTO prelement VALUES (42, 42, 4, 'nested'), (43, 43, 2, 'list'); INSERT INTO prelement VALUES (44, 43, 3, 'up', NULL, 1);
		INSERT INTO prelementattr VALUES (42, 'priceRuleId', '43'), (43, 'priceListId', '42'), (44, 'calculationType', 'markUp'), (44, 'markUpPercentage', '0.5');
		INSERT INTO tradeposcn (tradeposcn_id, name, type) VALUES (42, 'Own', 'C')`)
	for _, step := range []struct{ edit, want string }{
		{"INSERT INTO offer (offer_id, tradeposcn_id, catentry_id) VALUES (42, 42, 420); INSERT INTO offerprice VALUES (42, 'USD', 1)" + e2e.EntryRow(420, "U"), "420 at 1.01"},
		{"UPDATE prelementattr SET value = '50' WHERE name = 'markUpPercentage'", "420 at 1.5"},
		{"UPDATE offerprice SET price = 3 WHERE offer_id = 42" + e2e.EntryRow(420, "U"), "420 at 4.5"},
		{"UPDATE offerprice SET price = 12345678.9 WHERE offer_id = 42" + e2e.EntryRow(420, "U"), line("420", "18518518.35")},
		{"UPDATE tradeposcn SET markfordelete = 1 WHERE tradeposcn_id = 42", "420"},
	} {
		shop.Exec(step.edit)
		shop.Wait()
		equal(t, step.edit, rows(api, master+"contractId=42&id=420"), step.want)
	}
}

func byTheClock(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	const soon = "localtimestamp + interval '8 seconds'"
	const stove = "/api/v2/products?id=420&" + master
	shop.Exec(addContract(43, "'PriceRuleTC', NULL, '1', "+soon) + addContract(44) + addContract(45) + addContract(46) + `
		UPDATE contract SET family_id = 143 WHERE contract_id = 43; UPDATE trading SET reftrading_id = 143 WHERE trading_id = 44;
		UPDATE trading SET starttime = ` + soon + ` WHERE trading_id = 45; UPDATE trading SET endtime = ` + soon + ` WHERE trading_id = 46`)
	shop.Wait()
	e2e.Eventually(t, "the heir has its base's new rule, one contract has begun and one is gone", func() bool {
		return rows(api, master+"contractId=44&id=420") == "420 at 48.6" && api.Get(query.Root+stove+"contractId=45").Status == http.StatusOK &&
			shop.Find("1.contract", "1-46").Source == nil
	})
	api.Refuses(http.StatusForbidden, "contractId", stove+"contractId=46")
}

func failsClosed(t *testing.T, shop *e2e.Shop, api shopper.Client) {
	shop.Exec(addContract(47) + addContract(48, "'PriceTCCustomPriceList'"))
	shop.Wait()
	equal(t, "before the term", rows(api, master+"contractId=47&id=401"), "401 at 31.5")
	shop.Exec("INSERT INTO termcond VALUES (470, 47, 'ProductSetTCExclusion')")
	shop.Wait()
	api.Refuses(http.StatusForbidden, "contractId", "/api/v2/products?id=401&contractId=47&"+master)
	equal(t, "prices", api.Products(master + "contractId=48&id=401").Contents[0].Price, nil)
	for _, command := range []string{"status", "doctor"} {
		says(t, shop.Must(command),
			`contract 47 "Added" of store 1 is unsupported, so calls for it are refused: it has a term of the type "ProductSetTCExclusion" (TERMCOND 470)`,
			`contract 48 "Added" of store 1 has no prices: it has a term of the type "PriceTCCustomPriceList" (TERMCOND 480)`)
	}
}

func explained(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	says(t, shop.Must("explain", "SOCKS-S", "--contract", "32"),
		`contract 32 "Guides North": outside its range, since the filter 1 "Guides" excludes the category “Socks” (CFCATGROUP 3)`,
		`priceListCondition "on the trade list": it has no offer in the price list 3, so the path "a" is not taken`,
		`priceList "standard": 14, by offer 2011 in the price list 1`, `calculatePrice "discount": markDown by 10% gives 12.6`)
	says(t, shop.Must("explain", "JACKET", "--contract", "31"), "in its range", "(CFCATGROUP 2)", "cheapest item", "JACKET-MOSS-S", "70, by offer 1012")
	shop.Fails(1, "contract 9 is not in force", "explain", "JACKET", "--contract", "9")
}

func manualsQuery(t *testing.T, shop *e2e.Shop, _ shopper.Client) {
	page, err := os.ReadFile(testbed.Path("docs", "reference", "contracts.md"))
	testbed.Must(t, err)
	template := string(regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(page)[1])
	for contract, want := range map[string]string{
		"1-31": "100 101 102 103 104 110 111 301 500 501 502",
		"1-33": "300 301 302 400 401 410 411 420 600 610 9007199254740993",
	} {
		condition := strings.NewReplacer("auth.", shop.Env+".", "1-31", contract, "FILTER_QUERY", shop.Field("1.contract", contract, "filter.query")).Replace(template)
		found := each(shop.Search("1.product", `{"bool":{"filter":[{"term":{"id.language":"-1"}},{"term":{"id.catalog":"10001"}},`+condition+`]}}`), func(hit e2e.Hit) string {
			var d struct{ ID struct{ Catentry string } }
			testbed.Must(t, json.Unmarshal(hit.Source, &d))
			return d.ID.Catentry
		})
		equal(t, contract, strings.Join(slices.Sorted(slices.Values(found)), " "), want)
	}
}
