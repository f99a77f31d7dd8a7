package storefront

import (
	"testing"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// The subtests share one indexed shop. No subtest reads what another subtest changes.
func TestOnTheSample(t *testing.T) {
	t.Parallel()
	shop, _ := e2e.Indexed(t, testbed.Sample(), "testdata/edges.sql", "testdata/languages.sql")
	api := shopper.Start(t, shop)
	for _, v := range []view{{1, -1, 10001, "USD"}, {1, -3, 10001, "EUR"}, {2, -1, 10001, "USD"}} {
		compareWithTables(t, shop, api, v)
	}
	for _, test := range []struct {
		name string
		run  func(*testing.T, *e2e.Shop, shopper.Client)
	}{
		{"a call takes the store's defaults", takesDefaults},
		{"URLs redirect and describe their page", urlsRedirect},
		{"shoppers find what they want", shoppersFindWhatTheyWant},
		{"each language is searched by its own rules", eachLanguage},
		{"part numbers, ranks and typos", ranking},
		{"synonyms apply without a rebuild", synonyms},
		{"the brand follows its FACET row", brandFacet},
		{"a shopper's text is only text", textIsOnlyText},
		{"wrong parameters are named", wrongParameters},
		{"a listing takes two round trips", roundTrips},
		{"an engine that is down gives 503", engineDown},
		{"the pages of a search come from the same replicas", pagesKeepToTheirReplicas},
		{"a swap is never seen", swapIsNeverSeen},
		{"the manual's queries find what it says", manualsQueries},
		{"origins, gzip, metrics and traces", overHTTP},
		{"the documents are the model's", func(_ *testing.T, s *e2e.Shop, _ shopper.Client) { s.ExpectModel() }},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, shop.In(t), api.In(t)) })
	}
}

func TestOnLuma(t *testing.T) {
	testbed.Long(t)
	t.Parallel()
	shop := e2e.NewShop(t, testbed.Luma(t))
	shop.Set("TIDELTA_STORES", "1")
	// Drop a language that has no texts of its own, and would only double the test's work.
	shop.Exec("DELETE FROM storelang WHERE language_id = -2")
	shop.Start()
	shop.Wait()
	api := shopper.Start(t, shop)
	compareWithTables(t, shop, api, view{1, -1, 10502, "USD"})

	t.Run("finds what a search lead would try", func(t *testing.T) {
		total := func(typed string) int { return find(api.In(t), "storeId=1&limit=0", typed).Total }
		if one, many := total("hoodie"), total("hoodies"); one < 20 || many != one {
			t.Errorf("hoodie finds %d, and hoodies %d", one, many)
		}
		for typed, want := range map[string]string{"MB01": "24-MB01", "mh01": "MH01", "mh01xsblack": "MH01", "chaz hoddie": "MH01"} {
			equal(t, typed, shopper.PartNumbers(find(api.In(t), "storeId=1&limit=1", typed).Contents), want)
		}
		for _, e := range find(api.In(t), "storeId=1&limit=5", "men jacket").Contents[:5] {
			equal(t, "the start of the part number of a men's jacket", e.PartNumber[:2], "MJ")
		}
	})
}

func takesDefaults(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	const spelt = "&langId=-1&catalogId=10502&currency=usd&contractId=4000000000000000001&profileName=HCL_V2_findProductsByCategory&other=%"
	page := api.Products("storeId=1&categoryId=20")
	equal(t, "the default catalog", shopper.PartNumbers(page.Contents), "JACKET")
	equal(t, "the defaults, spelt out", api.Products("storeId=1&categoryId=20"+spelt), page)
	equal(t, "the contract of a price", page.Contents[0].Price[1].ContractID, "4000000000000000001")
	equal(t, "the outlet's currency", api.Products("storeId=2&id=700").Contents[0].Price[0].Currency, "EUR")
	equal(t, "the prices in a currency that has none", len(api.Products("storeId=1&categoryId=20&currency=CHF&orderBy=3").Contents[0].Price), 0)
	equal(t, "an unpublished top category", len(api.Categories("storeId=1")), 1)
}

func urlsRedirect(t *testing.T, _ *e2e.Shop, api shopper.Client) {
	found := api.URLs("storeId=1&identifier=rain-jacket&identifier=gifts&identifier=about-us&identifier=/storm-jacket")
	if len(found) != 3 {
		t.Fatalf("want all but the unpublished category, got %+v", found)
	}
	equal(t, "an old keyword", []any{found[0].Status, found[0].Redirect}, []any{0, "storm-jacket"})
	equal(t, "a static page", []string{found[1].TokenExternalValue, found[1].Page.Type}, []string{"About us", "ContentPage"})
	equal(t, "a title", found[2].Page.Title, "Buy Storm jacket at Fernwick Outdoor")
}
