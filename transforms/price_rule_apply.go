package transforms

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// Trace explains, step by step, how the rule computes an entry's price in one currency from that entry's offers.
func (r *Rule) Trace(e *Entry, currency string) (steps []string) {
	if price, _ := (ruleRun{e, currency, &steps}).path(r.steps, nil); price != nil {
		return append(steps, "rounded: "+roundPrice(*price, currency))
	}
	return append(steps, "no price")
}

// Currencies lists the currencies of the entry's offers.
func (e *Entry) Currencies() (keys []string) {
	for _, offer := range e.offers {
		if offer.Currency != "" {
			keys = AppendNew(keys, offer.Currency)
		}
	}
	return keys
}

// ownPrices applies the rule to the entry's own offers. It caches the prices, because they are needed again to price
// the entry's parent product and the bundles that contain the entry.
func (r *Rule) ownPrices(e *Entry) []Price {
	prices, known := e.byRule[r]
	if known || len(e.offers) == 0 {
		return prices
	}
	for _, currency := range e.Currencies() {
		if price, _ := (ruleRun{e, currency, nil}).path(r.steps, nil); price != nil {
			prices = append(prices, Price{Currency: currency, Amount: roundPrice(*price, currency), Rule: ByRule})
		}
	}
	if e.byRule == nil {
		e.byRule = map[*Rule][]Price{}
	}
	e.byRule[r] = slices.Clip(prices)
	return e.byRule[r]
}

func roundPrice(amount decimal.Decimal, currency string) string {
	return amount.Round(int32(usualDecimals(currency))).String() // rounds half up
}

// ruleRun evaluates a price rule for one entry and currency. A nil price means that the rule gives none.
type ruleRun struct {
	entry    *Entry
	currency string
	trace    *[]string // collects the explanation for Rule.Trace; nil otherwise
}

func (r ruleRun) note(s *step, text func() string) {
	if r.trace != nil {
		*r.trace = append(*r.trace, fmt.Sprintf("%s %q: %s", s.Template, s.Identifier, text()))
	}
}

// The path method applies a branch's steps in order. If a condition fails, it applies none of them, and `taken` is false.
func (r ruleRun) path(steps []step, price *decimal.Decimal) (_ *decimal.Decimal, taken bool) {
	for i := range steps {
		if s := &steps[i]; s.Template == conditionStep && !r.isMet(s) {
			return nil, false
		}
	}
	for i := range steps {
		if s := &steps[i]; s.Template != conditionStep {
			price = r.apply(s, price)
		}
	}
	return price, true
}

func (r ruleRun) isMet(s *step) bool {
	listed := r.offer(s) != nil
	met := listed == (s.option == "yes")
	r.note(s, func() string {
		has, outcome := map[bool]string{true: "an", false: "no"}[listed], map[bool]string{true: "taken", false: "not taken"}[met]
		return fmt.Sprintf("it has %s offer in the price list %s, so the path %q is %s", has, strings.Join(s.attributes("priceListId"), " or "), s.Parent, outcome)
	})
	return met
}

func (r ruleRun) offer(s *step) *OfferRow {
	for i, offer := range r.entry.offers {
		if offer.Currency == r.currency && slices.Contains(s.Lists, offer.List) {
			return &r.entry.offers[i]
		}
	}
	return nil
}

func (r ruleRun) apply(s *step, price *decimal.Decimal) *decimal.Decimal {
	switch s.Template {
	case listStep:
		offer := r.offer(s)
		if offer == nil {
			r.note(s, func() string { return "no valid offer in the price list " + s.attribute("priceListId") })
			return nil
		}
		r.note(s, func() string {
			return fmt.Sprintf("%s, by offer %d in the price list %d", offer.Amount, offer.ID, offer.List)
		})
		return new(decimal.RequireFromString(offer.Amount))
	case calculationStep:
		if price == nil {
			return nil
		}
		result := price.Mul(s.factor)
		r.note(s, func() string {
			return fmt.Sprintf("%s by %s%% gives %s", s.option, s.attribute(s.option+"Percentage"), result)
		})
		return &result
	case branchStep:
		for _, path := range s.children {
			if result, taken := r.path(path.children, price); taken {
				return result
			}
		}
		return nil
	case coordinatorStep:
		return r.coordinate(s, price)
	case nestedStep:
		r.note(s, func() string { return "the price rule " + s.attribute("priceRuleId") + " follows" })
	}
	price, _ = r.path(s.children, price)
	return price
}

func (r ruleRun) coordinate(s *step, price *decimal.Decimal) (best *decimal.Decimal) {
	for _, path := range s.children {
		result, _ := r.path(path.children, price)
		if result != nil && (best == nil || s.option == "lowestPrice" && result.LessThan(*best) || s.option == "highestPrice" && result.GreaterThan(*best)) {
			best = result
		}
		if best != nil && s.option == "firstValidPath" {
			break
		}
	}
	if best != nil {
		r.note(s, func() string { return fmt.Sprintf("%s is %s", s.option, best) })
	}
	return best
}
