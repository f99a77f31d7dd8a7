package query

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/transforms"
)

// scope is one shopper's view of a store: a language, a catalog, a contract and a currency. Every search takes its visibility
// filters and price field from the scope.
type scope struct {
	service     *Service
	unconfirmed store // a cached copy of the store's settings; set to nil once it is found to match the engine's copy

	store         int64
	language      string
	catalog       string
	contractID    string
	underDefault  bool // contractID is the store's default contract
	contract      *contract
	catalogs      int      // how many catalogs the store has
	currency      string   // in lower case, as in the documents
	textLanguages []string // the languages to search in: the shopper's, then its fallbacks
	now           time.Time
}

// askedScope is the scope that an HTTP request's parameters ask for. An empty field means the store's default.
type askedScope struct {
	store                                 int64
	language, catalog, contract, currency string
}

var currencyCode = regexp.MustCompile(`^[A-Za-z]{3}$`)

func readScope(p *params) askedScope {
	store := p.id("storeId")
	if store == "" {
		p.refuse("storeId", "is required")
	}
	a := askedScope{language: p.id("langId"), catalog: p.id("catalogId"), contract: p.id("contractId"), currency: p.text("currency")}
	a.store, _ = strconv.ParseInt(store, 10, 64) // p.id has checked it
	if a.currency != "" && !currencyCode.MatchString(a.currency) {
		p.refuse("currency", "must be a code of three letters such as USD, and not %q", a.currency)
	}
	return a
}

func (s *Service) newScope(documents store, asked askedScope) (*scope, error) {
	if len(documents) == 0 {
		return nil, invalid("storeId", "%d is not a store that is indexed", asked.store)
	}
	defaults, catalogs := documents[0].Default, documents[0].Supported.Catalog
	sc := &scope{
		service: s, store: asked.store, catalogs: len(catalogs), contract: noContract,
		contractID: cmp.Or(asked.contract, defaults.Contract), underDefault: asked.contract == "" || asked.contract == defaults.Contract,
		language: cmp.Or(asked.language, defaults.Language, documents[0].ID.Language),
		catalog:  cmp.Or(asked.catalog, defaults.Catalog, "0"), // no catalog has the id 0, so a store without one shows nothing
		currency: strings.ToLower(cmp.Or(asked.currency, defaults.Currency, "none")),
		now:      time.Now().UTC(),
	}
	view := slices.IndexFunc(documents, func(d storeDocument) bool { return d.ID.Language == sc.language })
	switch {
	case view < 0:
		return nil, invalid("langId", "%s is not a language of store %d", sc.language, sc.store)
	case asked.catalog != "" && !slices.Contains(catalogs, asked.catalog):
		return nil, invalid("catalogId", "%s is not a catalog of store %d", sc.catalog, sc.store)
	case len(documents[view].TextLanguages) == 0:
		return nil, errOldIndexes
	}
	sc.textLanguages = documents[view].TextLanguages
	return sc, nil
}

// items is the path of the nested field that lists a family's items. An entry with no items is listed there itself.
const items = "listing.items"

// The allows method returns a query for entries that are on sale today and allowed by the contract.
// Pass the prefix "" to test a whole document, or items + "." to test a nested item.
func (sc *scope) allows(prefix string) object {
	if !sc.isFiltered() {
		return all(sc.withinDates(prefix))
	}
	return all(object{"bool": object{"filter": sc.contract.inRange[prefix]}}, sc.withinDates(prefix))
}

func (sc *scope) withinDates(prefix string) object {
	return object{"bool": object{"must_not": []object{
		{"range": object{prefix + "start": object{"gt": sc.now}}},
		{"range": object{prefix + "end": object{"lte": sc.now}}},
	}}}
}

// The families method returns a query for displayable entries that are on sale today. The query ignores the contract, because a
// contract may exclude a product and still allow its items. So the caller must check each hit with isInRange.
func (sc *scope) families(conditions ...object) object {
	return sc.displayable(append(slices.Clip(conditions), sc.withinDates(""))...)
}

func (sc *scope) shownItems(conditions ...object) object {
	return all(append(slices.Clip(conditions), sc.allows(items+"."))...)
}

// withItem returns a query for the families that have a visible item which meets all the conditions.
func (sc *scope) withItem(conditions ...object) object {
	return object{"nested": object{"path": items, "score_mode": "none", "query": sc.shownItems(conditions...)}}
}

func (sc *scope) displayable(conditions ...object) object {
	view := []object{sc.inLanguage(), term("displayable", true)}
	if sc.catalog != "" {
		view = append(view, term("id.catalog", sc.catalog))
	}
	return all(append(view, conditions...)...)
}

func (sc *scope) inLanguage() object { return term("id.language", sc.language) }

func (sc *scope) inAnyCatalog() *scope {
	wide := *sc
	wide.catalog = ""
	return &wide
}

// priceGroup returns the key of this shopper's prices in a document's "prices".
// If the contract has no prices, it returns "none", which no document has.
func (sc *scope) priceGroup() string { return cmp.Or(sc.contract.PriceGroup, "none") }

func (sc *scope) priceField() string {
	return items + ".prices." + sc.priceGroup() + "." + sc.currency
}

// byPrice returns a sort clause that orders families by the price shown in the search results.
func (sc *scope) byPrice(order string) object {
	return object{items + ".prices." + transforms.RowPriceGroup(sc.priceGroup()) + "." + sc.currency: object{
		"order": order, "mode": "min", "unmapped_type": "double", "nested": object{"path": items, "filter": sc.shownItems()},
	}}
}

// Price is an entry's list price or the price that the shopper pays.
type Price struct {
	Usage       string `json:"usage"`
	Description string `json:"description"`
	Currency    string `json:"currency"`
	Value       string `json:"value"`
	ContractID  string `json:"contractId,omitempty"`
}

func (sc *scope) prices(groups map[string]map[string]json.Number, offer string) []Price {
	prices, currency := []Price{}, strings.ToUpper(sc.currency)
	if value, ok := groups[transforms.ListPriceGroup][sc.currency]; ok && sc.contract.PriceGroup != "" {
		prices = append(prices, Price{"Display", "L", currency, value.String(), ""})
	}
	if offer != "" {
		prices = append(prices, Price{"Offer", "I", currency, offer, sc.contractID})
	}
	return prices
}
