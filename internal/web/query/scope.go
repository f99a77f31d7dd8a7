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

// scope is one shopper's view of a store. Every search of entries and categories takes its
// conditions from here, and every price its field.
type scope struct {
	service *Service
	// unconfirmed is the cached store that the scope was made from. It is nil once it has been checked against the index.
	unconfirmed store

	store                       int64
	language, catalog, contract string
	underDefault                bool
	terms                       *contract // of that contract
	catalogs                    int       // how many the store has
	currency                    string    // in lower case, as documents have it
	textLanguages               []string  // in which the view's text can be written
	now                         time.Time
}

// askedScope is what a call says of its scope. What it leaves empty is the store's default.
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
		return nil, wrong("storeId", "%d is not a store that is indexed", asked.store)
	}
	defaults, catalogs := documents[0].Default, documents[0].Supported.Catalog
	sc := &scope{
		service: s, store: asked.store, catalogs: len(catalogs), terms: noContract,
		contract: cmp.Or(asked.contract, defaults.Contract), underDefault: asked.contract == "" || asked.contract == defaults.Contract,
		language: cmp.Or(asked.language, defaults.Language, documents[0].ID.Language),
		catalog:  cmp.Or(asked.catalog, defaults.Catalog, "0"), // a store without a catalog shows nothing
		currency: strings.ToLower(cmp.Or(asked.currency, defaults.Currency, "none")),
		now:      time.Now().UTC(),
	}
	view := slices.IndexFunc(documents, func(d storeDocument) bool { return d.ID.Language == sc.language })
	switch {
	case view < 0:
		return nil, wrong("langId", "%s is not a language of store %d", sc.language, sc.store)
	case asked.catalog != "" && !slices.Contains(catalogs, asked.catalog):
		return nil, wrong("catalogId", "%s is not a catalog of store %d", sc.catalog, sc.store)
	case len(documents[view].TextLanguages) == 0:
		return nil, errOldIndexes
	}
	sc.textLanguages = documents[view].TextLanguages
	return sc, nil
}

// items is the nested list in the document that stands for a family. It has a member for each thing that can be bought.
const items = "listing.items"

// allows is the one rule on which entries a shopper may see. prefix is "" for a document, and
// items + "." for a member of its list, whose fields have the same names.
func (sc *scope) allows(prefix string) object {
	return all(append(sc.inRange(prefix), sc.inSeason(prefix))...)
}

// inSeason finds the entries that are within their dates.
func (sc *scope) inSeason(prefix string) object {
	return object{"bool": object{"must_not": []object{
		{"range": object{prefix + "start": object{"gt": sc.now}}},
		{"range": object{prefix + "end": object{"lte": sc.now}}},
	}}}
}

// entries finds the entries that are shown and meet some conditions.
func (sc *scope) entries(conditions ...object) object {
	return sc.displayable(append(slices.Clip(conditions), sc.allows("")))
}

// families is like entries, but also finds entries outside the contract's range, since some of their items may be in it.
// The caller must check what it finds with isInRange.
func (sc *scope) families(conditions ...object) object {
	return sc.displayable(append(slices.Clip(conditions), sc.inSeason("")))
}

// shownItems finds, within a family's list, the members that are shown and meet some conditions.
func (sc *scope) shownItems(conditions ...object) object {
	return all(append(slices.Clip(conditions), sc.allows(items+"."))...)
}

// withItem finds the families that have a shown item which meets some conditions.
func (sc *scope) withItem(conditions ...object) object {
	return object{"nested": object{"path": items, "score_mode": "none", "query": sc.shownItems(conditions...)}}
}

// categories finds the categories that are shown and meet some conditions.
func (sc *scope) categories(conditions ...object) object { return sc.displayable(conditions) }

func (sc *scope) displayable(conditions []object) object {
	view := []object{sc.inLanguage(), term("displayable", true)}
	if sc.catalog != "" {
		view = append(view, term("id.catalog", sc.catalog))
	}
	return all(append(view, conditions...)...)
}

func (sc *scope) inLanguage() object { return term("id.language", sc.language) }

// inAnyCatalog returns the same view of all the store's catalogs at once.
func (sc *scope) inAnyCatalog() *scope {
	wide := *sc
	wide.catalog = ""
	return &wide
}

// priceGroup names the prices that this shopper pays, among an entry's. No entry has the group "none".
func (sc *scope) priceGroup() string { return cmp.Or(sc.terms.PriceGroup, "none") }

// priceField is the field of that price in a family's items.
func (sc *scope) priceField() string {
	return items + ".prices." + sc.priceGroup() + "." + sc.currency
}

// byPrice sorts families by the price that their rows show.
func (sc *scope) byPrice(order string) object {
	return object{items + ".prices." + transforms.RowPriceGroup(sc.priceGroup()) + "." + sc.currency: object{
		"order": order, "mode": "min", "unmapped_type": "double", "nested": object{"path": items, "filter": sc.shownItems()},
	}}
}

// Price is an entry's list price, or what the shopper pays for it.
type Price struct {
	Usage       string `json:"usage"`
	Description string `json:"description"`
	Currency    string `json:"currency"`
	Value       string `json:"value"`
	ContractID  string `json:"contractId,omitempty"`
}

func (sc *scope) prices(groups map[string]map[string]json.Number, offer string) []Price {
	prices, currency := []Price{}, strings.ToUpper(sc.currency)
	if value, ok := groups[transforms.ListPriceGroup][sc.currency]; ok && sc.terms.PriceGroup != "" {
		prices = append(prices, Price{"Display", "L", currency, value.String(), ""})
	}
	if offer != "" {
		prices = append(prices, Price{"Offer", "I", currency, offer, sc.contract})
	}
	return prices
}
