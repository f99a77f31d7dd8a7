package contracts

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-json"
	"github.com/shopspring/decimal"

	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/model"
	"tidelta/internal/testing/model/edits"
	"tidelta/internal/testing/shopper"
	"tidelta/internal/testing/testbed"
	"tidelta/internal/web/query"
)

// Use these flags to run the random test for longer, for example:
//
//	go test ./internal/testing/e2e/contracts -v -timeout 0 -run Random -rounds 500 -seed 1000
var (
	rounds = flag.Int("rounds", 10, "rounds of random edits")
	seed   = flag.Int("seed", 1, "which edits")
)

func TestAPIShowsWhatTheModelAllowsAfterRandomEdits(t *testing.T) {
	t.Parallel()
	shop, _ := e2e.Indexed(t, testbed.Sample())
	shop.Must("capture", "install")
	api, drawn, seen := startWithToken(t, shop), *seed*1_000_003, map[string]int{}
	for round := range *rounds {
		var made []edits.Edit
		for i := range 8 {
			generator := edits.OfContracts()
			drawn++
			if i%3 == 2 {
				generator = edits.Reported()
			}
			made = append(made, generator.Example(drawn))
			shop.Exec(made[i].SQL)
		}
		shop.Wait()
		shop.ExpectModel()

		tables, err := model.Load(t.Context(), shop.Conn)
		testbed.Must(t, err)
		now, language, catalog, currency := time.Now(), []string{"-1", "-3"}[round%2], []string{"10001", "10001", "10502"}[round%3], []string{"usd", "eur"}[round/2%2]
		documents := tables.Documents(now)
		for _, contract := range edits.Contracts {
			b := buyer{
				T: t, api: api, Buyer: tables.Buyer(now, "1", language, contract), now: now, currency: currency, seen: seen,
				scope: fmt.Sprintf("storeId=1&langId=%s&catalogId=%s&currency=%s&contractId=%s", language, catalog, currency, contract),
			}
			if b.Buyer == nil {
				api.Refuses(http.StatusForbidden, "contractId", "/api/v2/products?id=100&"+b.scope)
				seen["a refusal"]++
				continue
			}
			b.entries = inView[entry](t, documents["1.product"], "1-"+language+"-"+catalog+"-")
			b.categories = inView[category](t, documents["1.category"], "1-"+language+"-"+catalog+"-")
			b.checkListings()
			b.checkDetails()
			b.checkNavigation()
		}
		if t.Failed() {
			t.Fatalf("seed %d, round %d, after %#v", *seed, round, made)
		}
	}
	t.Log(seen)
	for _, what := range []string{"a refusal", "an entry outside the range", "a hidden category", "an item that stands in", "a rule's price"} {
		if seen[what] == 0 {
			t.Errorf("the edits never led to %s", what)
		}
	}
}

type prices map[string]map[string]json.Number

type period struct{ Start, End string }

type relative struct{ ID string }

type entry struct {
	period
	Type         string
	Displayable  bool
	Name         struct{ Raw string }
	URL          struct{ SEO string }
	Prices       prices
	OwnPrices    prices `json:"own_prices"`
	Associations []relative
	Relationship struct {
		Product         relative
		Item, Component []relative
	}
	Listing *struct {
		HasItems  bool   `json:"has_items"`
		OwnPrices prices `json:"own_prices"`
		Items     []member
	}
}

type member struct {
	period
	ID                 struct{ Catentry string }
	Categories, Facets []string
	Prices             prices
}

type category struct{ Displayable bool }

func inView[T any](t *testing.T, documents map[string]any, prefix string) map[string]*T {
	byID := map[string]*T{}
	for key, document := range documents {
		if id, ok := strings.CutPrefix(key, prefix); ok {
			encoded, err := json.Marshal(document)
			testbed.Must(t, err)
			byID[id] = new(T)
			testbed.Must(t, json.Unmarshal(encoded, byID[id]))
		}
	}
	return byID
}

// buyer computes what the Query API must answer under one contract. It uses the model, the tests' reference implementation.
type buyer struct {
	*testing.T
	*model.Buyer
	api             shopper.Client
	scope, currency string
	now             time.Time
	entries         map[string]*entry
	categories      map[string]*category
	seen            map[string]int
}

var entryID = regexp.MustCompile(`"(?:id|uniqueID|parentCatalogEntryID|tokenValue)":"(\d+)"`)

// get sends a Query API request as the buyer, and checks that the reply mentions no entry that the contract excludes. It can
// treat every id in the reply as an entry's, because no category or attribute has the same id as an entry.
func get[T any](b buyer, path string) (reply T) {
	b.Helper()
	answer := b.api.Get(query.Root + path + "&" + b.scope)
	if answer.Status != http.StatusOK {
		b.Fatalf("%s&%s: %d %s\n%s", path, b.scope, answer.Status, answer.Body, b.api.Process.Log())
	}
	for _, match := range entryID.FindAllSubmatch(answer.Body, -1) {
		if id := string(match[1]); b.entries[id] != nil && !b.Allows(id) {
			b.Errorf("%s&%s names %s, which is outside the range", path, b.scope, id)
		}
	}
	testbed.Must(b.T, json.Unmarshal(answer.Body, &reply))
	return reply
}

func (b buyer) same(what string, got, want []string) {
	b.Helper()
	equal(b, what+" for "+b.scope, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func (b buyer) isCurrent(p period) bool {
	start, noStart := time.Parse(time.RFC3339Nano, p.Start)
	end, noEnd := time.Parse(time.RFC3339Nano, p.End)
	return (noStart != nil || !b.now.Before(start)) && (noEnd != nil || b.now.Before(end))
}

func (b buyer) onSale(id string) bool {
	e := b.entries[id]
	return e != nil && e.Displayable && b.isCurrent(e.period)
}

func (b buyer) isShown(id string) bool {
	return b.onSale(id) && b.Allows(id) && (b.entries[id].Listing != nil || b.onSale(b.entries[id].Relationship.Product.ID))
}

func (b buyer) shownOf(relatives []relative) (ids []string) {
	for _, r := range relatives {
		if b.isShown(r.ID) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func (b buyer) in(all prices) string { return all[b.PriceGroup][b.currency].String() }

func comparePrices(a, b string) int {
	return decimal.RequireFromString(cmp.Or(a, "1e30")).Cmp(decimal.RequireFromString(cmp.Or(b, "1e30")))
}

// The members method returns a family's items that the buyer may see, cheapest first. The function `pass` filters them further.
func (b buyer) members(id string, pass func(member) bool) (members []member) {
	if !b.onSale(id) || b.entries[id].Listing == nil {
		return nil
	}
	for _, m := range b.entries[id].Listing.Items {
		if b.isCurrent(m.period) && b.Allows(m.ID.Catentry) && pass(m) {
			members = append(members, m)
		}
	}
	slices.SortFunc(members, func(x, y member) int {
		return cmp.Or(comparePrices(b.in(x.Prices), b.in(y.Prices)), comparePrices(x.ID.Catentry, y.ID.Catentry))
	})
	return members
}

func anyMember(member) bool { return true }

// line formats an entry's id and price. It rounds the price to a float64, as the engine does.
func line(id, price string) string {
	if price == "" {
		return id
	}
	return fmt.Sprint(id, " at ", decimal.RequireFromString(price).InexactFloat64())
}

func (b buyer) wanted(id string) string {
	e := b.entries[id]
	price, fromItems := b.in(e.Prices), b.Filtered && e.Type != "bundle" && e.Type != "package"
	switch {
	case e.Listing != nil && e.Listing.HasItems && b.in(e.Listing.OwnPrices) == "" && (fromItems || e.Type == "product"):
		price = b.in(append(b.members(id, anyMember), member{})[0].Prices)
	case e.Listing == nil && len(e.Relationship.Item) > 0 && b.in(e.OwnPrices) == "" && fromItems:
		price = ""
		for _, item := range b.shownOf(e.Relationship.Item) {
			price = slices.MinFunc([]string{price, b.in(b.entries[item].Prices)}, comparePrices)
		}
	}
	if price != "" && b.PriceGroup != "offer" {
		b.seen["a rule's price"]++
	}
	return line(id, price)
}

func given(e query.Entry) string {
	for _, price := range e.Price {
		if price.Usage == "Offer" {
			return line(e.ID, price.Value)
		}
	}
	return e.ID
}

func (b buyer) checkListings() {
	for _, asked := range []string{"1", "4", "8", "20"} {
		for _, least := range []string{"", "40"} {
			pass := func(m member) bool {
				return slices.Contains(m.Categories, asked) && (least == "" || b.in(m.Prices) != "" && comparePrices(b.in(m.Prices), least) >= 0)
			}
			var rows []string
			total, brands := 0, map[string]int{}
			for id := range b.entries {
				members := b.members(id, pass)
				if len(members) == 0 || b.categories[asked] == nil || !b.categories[asked].Displayable {
					continue
				}
				var values []string
				for _, m := range members {
					values = append(values, m.Facets...)
				}
				for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
					if brand, ok := strings.CutPrefix(value, "brand:"); ok {
						brands[brand]++
					}
				}
				total++
				if !b.Allows(id) {
					id = members[0].ID.Catentry
					b.seen["an item that stands in"]++
				}
				if b.onSale(id) {
					rows = append(rows, b.wanted(id))
				}
			}
			call := "/api/v2/products?orderBy=3&categoryId=" + asked + "&minPrice=" + least
			page, counted := get[query.Products](b, call), map[string]int{}
			for _, facet := range page.Facets {
				for _, value := range facet.Entry {
					if facet.Value == "manufacturer.raw" {
						counted[value.Label] = value.Count
					}
				}
			}
			b.same(call, each(page.Contents, given), rows)
			equal(b, "the total and the brands of "+call+" for "+b.scope, fmt.Sprint(page.Total, counted), fmt.Sprint(total, brands))
		}
	}
}

func (b buyer) checkDetails() {
	ids := slices.Sorted(maps.Keys(b.entries))
	var want, got []string
	for _, id := range ids {
		if !b.Allows(id) {
			b.seen["an entry outside the range"]++
		}
		if e := b.entries[id]; b.isShown(id) {
			items := e.Relationship.Item
			if product := e.Relationship.Product.ID; e.Type == "item" && len(items) == 0 && b.onSale(product) && !b.Allows(product) {
				items = b.entries[product].Relationship.Item
			}
			lines := func(relatives []relative) []string { return each(b.shownOf(relatives), b.wanted) }
			want = append(want, fmt.Sprint(b.wanted(id), lines(items), lines(e.Relationship.Component), lines(e.Associations)))
		}
	}
	for _, e := range get[query.Products](b, "/api/v2/products?id=0&id="+strings.Join(ids, "&id=")).Contents {
		got = append(got, fmt.Sprint(given(e), each(e.Items, given), each(e.Components, given), each(e.Associations, given)))
	}
	b.same("the entries in detail", got, want)
}

func (b buyer) checkNavigation() {
	var want, names []string
	for id, c := range b.categories {
		stocked := slices.ContainsFunc(slices.Collect(maps.Keys(b.entries)), func(family string) bool {
			return len(b.members(family, func(m member) bool { return slices.Contains(m.Categories, id) })) > 0
		})
		if c.Displayable && (stocked || !b.Filtered) {
			want = append(want, id)
		} else if c.Displayable {
			b.seen["a hidden category"]++
		}
	}
	byID := get[query.Categories](b, "/api/v2/categories?id=-1&id="+strings.Join(slices.Collect(maps.Keys(b.categories)), "&id="))
	b.same("the categories", each(byID.Contents, func(c query.Category) string { return c.ID }), want)
	suggested := get[suggestions[query.CategorySuggestion]](b, "/store/1/sitecontent/suggestions?suggestType=Category").SuggestionView[0].Entry
	b.same("the suggested categories", each(suggested, func(c query.CategorySuggestion) string { return c.Value }), want)

	for id, e := range b.entries {
		if b.isShown(id) {
			names = append(names, strings.ToLower(e.Name.Raw))
		}
	}
	for _, typed := range []string{"t", "s"} {
		for _, keyword := range get[suggestions[query.KeywordSuggestion]](b, "/store/1/sitecontent/keywordSuggestionsByTerm/"+typed+"?").SuggestionView[0].Entry {
			if !strings.Contains(strings.Join(names, " "), keyword.Term) {
				b.Errorf("%q is suggested for %s, and is in no name that is shown", keyword.Term, b.scope)
			}
		}
	}
	get[query.Suggestions](b, "/store/1/sitecontent/productSuggestionsBySearchTerm/sto?")
	get[query.Products](b, "/api/v2/products?searchTerm=moss")
	get[query.URLs](b, "/api/v2/urls?identifier=storm-jacket&identifier=rain-jacket&identifier=ridge-tent&identifier=ridge-tent-3&identifier=sale")
}

type suggestions[T any] struct{ SuggestionView []struct{ Entry []T } }
