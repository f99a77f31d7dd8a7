package transforms

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// These are the price lists of every shop that newShop makes.
const (
	ownList       = 1 // a standard price list of store 1
	assetList     = 2 // a standard price list of the asset store 5
	siteList      = 3 // a standard price list of store 0
	salesList     = 4 // store 1's price list for a sales catalog
	foreignList   = 5 // a standard price list of a store that is not on store 1's store path
	listPriceList = 6 // the asset store's price list for list prices
)

// newShop makes published entries from descriptions such as "1 Product" and "2 Item".
func newShop(entries ...string) *ProductRows {
	rows := &ProductRows{PriceLists: []PriceListRow{
		{1, ownList, new(int64(testCatalog))}, {5, assetList, new(int64(testCatalog))}, {0, siteList, new(int64(testCatalog))},
		{1, salesList, new(int64(11))}, {2, foreignList, new(int64(testCatalog))}, {5, listPriceList, nil},
	}}
	for _, entry := range entries {
		id, bean, _ := strings.Cut(entry, " ")
		rows.Entries = append(rows.Entries, EntryRow{ID: toID(id), Bean: bean + "Bean", SKU: "SKU-" + id})
		rows.Descriptions = append(rows.Descriptions, EntryDescriptionRow{Translation[int64]{toID(id), -1}, EntryText{Published: new(true)}})
	}
	return rows
}

func toID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		panic(err)
	}
	return id
}

// The offer method adds offer prices such as "USD 10". Add the best offer first, because the real query sorts them that way.
func (rows *ProductRows) offer(entry, list int64, prices ...string) *ProductRows {
	for _, price := range prices {
		currency, amount, _ := strings.Cut(price, " ")
		rows.Offers = append(rows.Offers, OfferRow{int64(len(rows.Offers) + 1), entry, list, currency, amount})
	}
	return rows
}

func (rows *ProductRows) listPrice(entry int64, currency, amount string) *ProductRows {
	rows.ListPrices = append(rows.ListPrices, ListPriceRow{entry, currency, amount})
	return rows
}

func (rows *ProductRows) items(product int64, items ...int64) *ProductRows {
	for _, item := range items {
		rows.Relations = append(rows.Relations, RelationRow{Parent: product, Child: item, Type: "PRODUCT_ITEM"})
	}
	return rows
}

func (rows *ProductRows) component(container, component int64, quantity *float64) *ProductRows {
	rows.Relations = append(rows.Relations, RelationRow{Parent: container, Child: component, Type: "BUNDLE_COMPONENT", Quantity: quantity})
	return rows
}

func (rows *ProductRows) entry(id int64) *EntryRow {
	return &rows.Entries[slices.IndexFunc(rows.Entries, func(r EntryRow) bool { return r.ID == id })]
}

func (rows *ProductRows) deleted(id int64) *ProductRows {
	rows.entry(id).Deleted = true
	return rows
}

func (rows *ProductRows) unpublished(id int64) *ProductRows {
	at := slices.IndexFunc(rows.Descriptions, func(r EntryDescriptionRow) bool { return r.Of == id })
	rows.Descriptions[at].Published = new(false)
	return rows
}

func contentOf(rows *ProductRows, v View, id int64) *ProductContent {
	products := NewProducts(rows)
	return products.Content(v, products.Live(v.Store, id))
}

func spell(prices Prices) string {
	return strings.Join(mapSlice(slices.Sorted(maps.Keys(prices)), func(currency string) string {
		return fmt.Sprintf("%s %s", currency, prices[currency])
	}), ", ")
}

type priceCase struct {
	name string
	rows *ProductRows
	want string
}

func checkPrices(t *testing.T, group string, cases []priceCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			prices, present := contentOf(c.rows, english(), 1).Prices[group]
			expect(t, spell(prices), c.want)
			expect(t, present, c.want != "")
		})
	}
}

func TestAnEntrysOfferPriceIsItsBestOfferInTheNearestStore(t *testing.T) {
	item := func() *ProductRows { return newShop("1 Item") }
	checkPrices(t, "offer", []priceCase{
		{"no offer gives no price", item(), ""},
		{"the first of a store's offers wins, even if it is dearer", item().offer(1, ownList, "USD 12", "USD 10"), "usd 12"},
		{"a nearer store beats precedence", item().offer(1, assetList, "USD 10").offer(1, ownList, "USD 12", "USD 11"), "usd 12"},
		{"store 0 counts", item().offer(1, siteList, "USD 8"), "usd 8"},
		{"store 0 is the farthest", item().offer(1, siteList, "USD 8").offer(1, assetList, "USD 9"), "usd 9"},
		{"each currency is chosen by itself", item().offer(1, assetList, "USD 10", "EUR 9").offer(1, ownList, "USD 12"), "eur 9, usd 12"},
		{"a sales catalog's list does not count", item().offer(1, salesList, "USD 1"), ""},
		{"a list of a store off the path does not count", item().offer(1, foreignList, "USD 1"), ""},
		{"a list for list prices gives no offer price", item().offer(1, listPriceList, "USD 1"), ""},
		{"zero is a price", item().offer(1, ownList, "USD 0", "USD 5"), "usd 0"},
		{"every digit is kept", item().offer(1, ownList, "USD 999999999999999.99999"), "usd 999999999999999.99999"},
		{"a currency's case does not matter", item().offer(1, ownList, "usd 3", "USD 4"), "usd 3"},
		{"a dot in a currency becomes an underscore", item().offer(1, ownList, "A.B 3"), "a_b 3"},
		{"a blank currency is left out", item().offer(1, ownList, "\t 3"), ""},
	})
}

func TestAListThatTwoStoresUseRanksAsTheNearerOne(t *testing.T) {
	rows := newShop("1 Item").offer(1, assetList, "USD 10").offer(1, siteList, "USD 8")
	rows.PriceLists = append(rows.PriceLists, PriceListRow{1, siteList, new(int64(testCatalog))})
	expect(t, spell(contentOf(rows, english(), 1).Prices["offer"]), "usd 8")
}

func TestEachStoreOfABatchHasItsOwnPrices(t *testing.T) {
	products := NewProducts(newShop("1 Item").offer(1, ownList, "USD 10").offer(1, foreignList, "USD 7"))
	first, second := testStore(), testStore()
	first.DefaultContract = 40
	second.ID, second.Path = 2, []int64{2, 5, 0}
	for _, c := range []struct {
		store *Store
		want  map[string]Prices
	}{
		{first, map[string]Prices{"offer": {"usd": "10"}, "40": {"usd": "10"}}},
		{second, map[string]Prices{"offer": {"usd": "7"}}},
	} {
		expect(t, products.Content(c.store.Views(true)[1], products.Live(c.store, 1)).Prices, c.want)
	}
}

func TestAProductWithoutAnOfferCostsWhatItsCheapestShownItemDoes(t *testing.T) {
	product := func(bean string) *ProductRows {
		return newShop("1 "+bean, "2 Item", "3 Item").items(1, 2, 3).offer(2, ownList, "USD 10", "EUR 8").offer(3, ownList, "USD 9.5", "EUR 11")
	}
	checkPrices(t, "offer", []priceCase{
		{"amounts compare as numbers, in each currency", product("Product"), "eur 8, usd 9.5"},
		{"the product's own offer comes first", product("Product").offer(1, assetList, "USD 50"), "eur 8, usd 50"},
		{"only an item's best offer counts", product("Product").offer(2, assetList, "USD 1"), "eur 8, usd 9.5"},
		{"an unpublished item does not count", product("Product").unpublished(3), "eur 8, usd 10"},
		{"a deleted item does not count", product("Product").deleted(2), "eur 11, usd 9.5"},
		{"with no shown item there is no price", product("Product").deleted(2).unpublished(3), ""},
		{"a package ignores its items", product("Package"), ""},
		{"an item does not take its product's price", newShop("1 Item", "2 Product").items(2, 1).offer(2, ownList, "USD 5"), ""},
	})
}

func TestABundleWithoutAnOfferCostsTheSumOfItsComponents(t *testing.T) {
	container := func(bean string, quantity *float64) *ProductRows {
		return newShop("1 "+bean, "2 Item", "3 Item", "4 Product", "5 Item").component(1, 2, quantity).component(1, 3, nil).
			offer(2, ownList, "USD 0.1", "EUR 4").offer(3, ownList, "USD 0.2").offer(5, ownList, "USD 7")
	}
	bundle := func() *ProductRows { return container("Bundle", nil) }
	checkPrices(t, "offer", []priceCase{
		{"the sum is decimal, and only in currencies that every component has", bundle(), "usd 0.3"},
		{"a price is multiplied by its quantity", container("Bundle", new(3.0)), "usd 0.5"},
		{"a quantity of zero counts as one", container("Bundle", new(0.0)), "usd 0.3"},
		{"a fractional quantity is not rounded", container("Bundle", new(0.25)), "usd 0.225"},
		{"a NaN quantity gives no sum", container("Bundle", new(math.NaN())), ""},
		{"an infinite quantity gives no sum", container("Bundle", new(math.Inf(1))), ""},
		{"the bundle's own offer comes first", bundle().offer(1, ownList, "USD 9"), "usd 9"},
		{"an own offer in another currency leaves the sum", bundle().offer(1, ownList, "EUR 9"), "eur 9, usd 0.3"},
		{"a deleted component is left out", bundle().deleted(3), "eur 4, usd 0.1"},
		{"an unpublished component is summed", bundle().unpublished(3), "usd 0.3"},
		{"a component without a price leaves the bundle none", bundle().component(1, 4, nil), ""},
		{"a component may be priced by its cheapest item", bundle().component(1, 4, new(2.0)).items(4, 5), "usd 14.3"},
		{"a bundle with no live component has no price", bundle().deleted(2).deleted(3), ""},
		{"a package is not summed", container("Package", nil), ""},
		{"a bundle within a bundle is not summed",
			newShop("1 Bundle", "2 Bundle", "3 Item").component(1, 2, nil).component(2, 3, nil).offer(3, ownList, "USD 1"), ""},
	})
}

func TestAListPriceComesFromAnOfferThenListpriceThenComponents(t *testing.T) {
	item := func() *ProductRows { return newShop("1 Item").listPrice(1, "USD", "20").listPrice(1, "EUR", "18") }
	bundle := func() *ProductRows {
		return newShop("1 Bundle", "2 Item", "3 Item").component(1, 2, new(2.0)).component(1, 3, nil).
			listPrice(2, "USD", "5").listPrice(2, "EUR", "4").offer(3, listPriceList, "USD 1.5")
	}
	checkPrices(t, "list", []priceCase{
		{"LISTPRICE gives each currency", item(), "eur 18, usd 20"},
		{"an offer in a list with the usage List comes first", item().offer(1, listPriceList, "USD 25"), "eur 18, usd 25"},
		{"a standard offer is no list price", newShop("1 Item").offer(1, ownList, "USD 25"), ""},
		{"a blank currency is left out", newShop("1 Item").listPrice(1, " ", "1"), ""},
		{"a bundle sums both kinds of list price", bundle(), "usd 11.5"},
		{"a bundle's own list price comes first", bundle().listPrice(1, "USD", "10"), "usd 10"},
		{"a product does not take its item's", newShop("1 Product", "2 Item").items(1, 2).listPrice(2, "USD", "5"), ""},
	})
}

func TestAListedItemHasItsDatesAndItsOwnPriceOrElseItsProducts(t *testing.T) {
	rows := newShop("1 Product", "2 Item", "3 Item").items(1, 2, 3).offer(1, ownList, "USD 20").offer(2, ownList, "USD 15", "EUR 14")
	rows.Hierarchy, rows.Placements = linked([2]int64{top, 7}), []PlacementRow{{Entry: 1, Catalog: testCatalog, Category: 7}}
	rows.entry(2).Start = new(time.Date(2030, 1, 1, 8, 30, 0, 500_000_000, time.FixedZone("Tokyo", 9*60*60)))
	rows.entry(3).End = new(time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC))

	products, v := NewProducts(rows), english()
	product, tree := products.Live(v.Store, 1), products.Trees(v.Store)[0]
	part, err := products.Listing(v, tree, product, products.PlacedBy(v.Store, tree, product), products.Content(v, product))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, mapSlice(part.Listing.Items, func(item ListedItem) []string {
		return []string{item.Start, item.End, spell(item.Prices["offer"]), spell(item.Prices["offer_row"])}
	}), [][]string{
		{"2029-12-31T23:30:00.5Z", "", "eur 14, usd 15", "eur 14, usd 20"},
		{"", "9999-12-31T23:59:59.999999Z", "usd 20", "usd 20"},
	})
	expect(t, part.Listing.OwnPrices, map[string]Prices{"offer": {"usd": "20"}})
}

func TestMoneyIsPaddedToTheCurrencysDecimalsAndNeverRounded(t *testing.T) {
	for _, c := range [][3]string{
		{"39.9", "usd", "39.90 USD"}, {"5", "EUR", "5.00 EUR"}, {"1.2345", "usd", "1.2345 USD"}, {"-3", "usd", "-3.00 USD"},
		{"500", "jpy", "500 JPY"}, {"1.5", "kwd", "1.500 KWD"}, {"2", "points", "2.00 POINTS"}, {"NaN", "usd", "NaN USD"}, {"", "", ""},
	} {
		expect(t, Money(c[0], c[1]), c[2])
	}
}
