package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// Contract says whether a contract allows an entry, and at which prices. It is computed from the database, in the store's
// default language.
type Contract struct {
	ID   int64  `json:"id,string"`
	Name string `json:"name"`
	// Unsupported says why the Query API refuses this contract, if it does. The fields below are then empty.
	Unsupported string `json:"unsupported,omitempty"`
	transforms.Verdict
	Pricing string          `json:"pricing,omitempty"`
	Prices  []ContractPrice `json:"prices"`
}

// ContractPrice is what a buyer pays in one currency.
type ContractPrice struct {
	Currency string   `json:"currency"`
	Amount   string   `json:"amount,omitempty"`
	Source   string   `json:"source"`
	Steps    []string `json:"steps"` // how the price is calculated
}

func (e *explainer) readContract(ctx context.Context, snap *sql.Snapshot, f *facts) error {
	if e.Contract == 0 {
		return nil
	}
	rows, err := shop.ReadContracts(ctx, snap, f.stores, []int64{e.Contract})
	if err != nil {
		return err
	}
	contracts, inForce := transforms.NewContracts(rows), false
	f.contracts = map[int64]*Contract{}
	for i := range f.stores {
		store := &f.stores[i]
		document, views := contracts.Document(store, e.Contract), e.Builder.Views(store)
		inForce = inForce || document != nil
		if document == nil || f.products == nil || len(views) == 0 {
			continue
		}
		view := views[max(0, slices.IndexFunc(views, func(v transforms.View) bool { return v.Language.ID == store.DefaultLanguage }))]
		if entry := f.products.Live(store, f.ID); entry != nil {
			f.contracts[store.ID] = f.underContract(view, entry, document)
		}
	}
	if !inForce {
		return fmt.Errorf("contract %d is not in force in any of these stores: check STORECNTR, and its states and times in CONTRACT and TRADING", e.Contract)
	}
	return nil
}

func (f *facts) underContract(view transforms.View, entry *transforms.Entry, d *transforms.ContractDocument) *Contract {
	c := &Contract{ID: d.ID.Contract, Name: d.Name.Raw, Unsupported: d.Unsupported, Prices: []ContractPrice{}}
	if d.Unsupported != "" {
		return c
	}
	items := f.products.ShownItems(view, entry)
	c.Verdict = d.Filter.Judge(new(f.products.Entitlement(view, entry, items)), f.names.category)
	items = f.allowedItems(view, items, d.Filter)

	var rule *transforms.Rule
	switch {
	case d.PriceGroup == "":
		c.Pricing = "it has no prices: " + d.Unpriced
		return c
	case d.Unpriced != "":
		c.Pricing = "it has the offer prices instead of its own: " + d.Unpriced
	case d.PriceRule == nil:
		c.Pricing = "it has no price rule, so the offer prices hold"
	default:
		rule, _ = f.products.Rules.Get(view.Store, d.PriceRule.ID) // cannot fail: d.PriceRule is set only if the rule exists
		c.Pricing = fmt.Sprintf("its prices are by the rule %d %q", rule.ID, rule.Identifier)
	}
	view = view.Under(rule)
	byCurrency := map[string]transforms.Price{}
	for _, currency := range entry.Currencies() {
		byCurrency[currency] = transforms.Price{Rule: "no price"}
	}
	for _, price := range f.products.OfferPrices(view, entry, items) {
		byCurrency[price.Currency] = price
	}
	for _, currency := range slices.Sorted(maps.Keys(byCurrency)) {
		price := byCurrency[currency]
		c.Prices = append(c.Prices, ContractPrice{strings.ToUpper(currency), price.Amount, string(price.Rule), f.steps(view, rule, entry, items, currency)})
	}
	return c
}

func (f *facts) allowedItems(view transforms.View, items []*transforms.Entry, filter *transforms.Filter) []*transforms.Entry {
	return slices.DeleteFunc(slices.Clone(items), func(item *transforms.Entry) bool {
		return !filter.Allows(new(f.products.Entitlement(view, item, nil)))
	})
}

func (f *facts) defaultTerms(store *transforms.Store) (filter *transforms.Filter, rule *transforms.Rule) {
	contract := f.defaultContracts.Document(store, store.DefaultContract)
	if contract == nil {
		return nil, nil
	}
	if contract.PriceRule != nil {
		rule, _ = f.products.Rules.Get(store, contract.PriceRule.ID) // cannot fail: PriceRule is set only if the rule exists
	}
	return contract.Filter, rule
}

// steps describes how an entry's price is calculated, down to the prices of its items or components.
func (f *facts) steps(view transforms.View, rule *transforms.Rule, entry *transforms.Entry, items []*transforms.Entry, currency string) []string {
	priceOf := func(e *transforms.Entry, items []*transforms.Entry) transforms.Price {
		prices := append(f.products.OfferPrices(view, e, items), transforms.Price{Currency: currency})
		return prices[slices.IndexFunc(prices, func(p transforms.Price) bool { return p.Currency == currency })]
	}
	steps := []string{}
	switch price := priceOf(entry, items); {
	case price.Rule == transforms.SumOfComponents:
		for _, r := range f.rows.Relations {
			if component := f.products.Live(view.Store, r.Child); component != nil && r.Parent == entry.ID && r.IsComponent() {
				items := f.products.ShownItems(view, component)
				steps = append(steps, fmt.Sprintf("%s: a component, at %s each", component.SKU, priceOf(component, items).Amount))
				if component.Type() != bundleType { // the components of a nested bundle do not count towards the price
					steps = append(steps, f.steps(view, rule, component, items, currency)...)
				}
			}
		}
	case price.Rule == transforms.CheapestItem:
		cheapest := slices.IndexFunc(items, func(item *transforms.Entry) bool { return priceOf(item, nil).Amount == price.Amount })
		return f.steps(view, rule, items[cheapest], nil, currency)
	case rule != nil:
		for _, step := range rule.Trace(entry, currency) {
			steps = append(steps, entry.SKU+": "+step)
		}
	case price.Offer != nil:
		steps = append(steps, fmt.Sprintf("%s: %s, by offer %d in the price list %d", entry.SKU, price.Amount, price.Offer.ID, price.Offer.List))
	}
	return steps
}

func (p *page) contract(c *Contract) {
	if c == nil {
		return
	}
	name := fmt.Sprintf("contract %d %q", c.ID, c.Name)
	if c.Unsupported != "" {
		p.line(3, "%s is unsupported, so calls for it are refused: %s", name, c.Unsupported)
		return
	}
	p.line(3, "%s: %s its range, since %s", name, map[bool]string{true: "in", false: "outside"}[c.Allowed], c.Why)
	p.line(4, "%s", c.Pricing)
	for _, price := range c.Prices {
		amount := price.Currency
		if price.Amount != "" {
			amount = transforms.Money(price.Amount, price.Currency)
		}
		p.line(4, "%s: %s", amount, price.Source)
		for _, step := range price.Steps {
			p.line(5, "%s", step)
		}
	}
}
