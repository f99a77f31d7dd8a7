package brake

import (
	"maps"
	"slices"
	"strconv"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/transforms"
)

// comparedFields are the document fields that the brake compares to detect harm. Of these, a category has only "displayable".
var comparedFields = []string{"displayable", "identifier.sku.raw", "prices.offer", "relationship.product.id"}

// An appearance is what shoppers see of an entry or category in one store. The zero value means that no document exists.
type appearance struct {
	id            int64
	exists, shown bool
	// The unknown flag is set if a document cannot be built. The brake ignores this, since the index keeps the old document.
	unknown bool
	sku     string
	product string             // the id of the item's product
	source  []byte             // the first displayable document
	prices  map[string]float64 // the lowest displayable offer price, by currency
}

func appearanceOf(id int64, source []byte) appearance {
	a := appearance{id: id}
	a.add(source)
	return a
}

type entryKey struct {
	sku string
	id  int64
}

func (a appearance) key() entryKey {
	if a.sku == "" {
		return entryKey{id: a.id}
	}
	return entryKey{sku: a.sku}
}

func (a *appearance) add(source []byte) {
	if source == nil {
		return
	}
	var d struct {
		Displayable  bool
		Identifier   struct{ SKU struct{ Raw string } }
		Prices       struct{ Offer map[string]float64 }
		Relationship struct{ Product struct{ ID string } }
	}
	// If somebody has edited the document, the brake uses the fields that still decode.
	_ = json.Unmarshal(source, &d)
	a.exists = true
	a.sku, a.product = d.Identifier.SKU.Raw, d.Relationship.Product.ID
	if !d.Displayable {
		return
	}
	if !a.shown {
		a.shown, a.source = true, source
	}
	if a.prices == nil {
		a.prices = d.Prices.Offer
	}
	for currency, price := range d.Prices.Offer {
		if lowest, ok := a.prices[currency]; !ok || price < lowest {
			a.prices[currency] = price
		}
	}
}

func (a *appearance) addBuilt(d index.Document) {
	a.unknown = a.unknown || d.Err != nil
	a.add(d.Body)
}

func (a appearance) mayBeHarmed() bool {
	for _, price := range a.prices {
		if price <= 0 {
			return !a.unknown
		}
	}
	return !a.unknown && len(a.prices) == 0
}

// A damage is one way to harm an entry. Apart from unharmed, the constants go from worst to mildest.
type damage int

const (
	unharmed damage = iota
	vanishes
	isHidden
	losesPrice
)

func (d damage) isMilderThan(other damage) bool {
	return other != unharmed && (d == unharmed || d > other)
}

func damageTo(before, after appearance) damage {
	d, _, _ := compare(before, after)
	return d
}

func compare(before, after appearance) (d damage, was, becomes string) {
	switch {
	case !before.shown || after.unknown:
		return unharmed, "", ""
	case !after.exists:
		return vanishes, "displayable", "gone"
	case !after.shown:
		return isHidden, "displayable", "hidden"
	}
	for _, currency := range slices.Sorted(maps.Keys(before.prices)) {
		// Losing the price in one of several currencies is not harm: the shop may intend it, and the entry still has a price.
		switch price, kept := after.prices[currency]; {
		case before.prices[currency] <= 0:
		case len(after.prices) == 0:
			return losesPrice, amount(before.prices[currency], currency), "no price"
		case kept && price <= 0:
			return losesPrice, amount(before.prices[currency], currency), amount(price, currency)
		}
	}
	return unharmed, "", ""
}

func amount(price float64, currency string) string {
	return transforms.Money(strconv.FormatFloat(price, 'f', -1, 64), currency)
}
