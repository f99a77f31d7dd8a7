package brake

import (
	"maps"
	"slices"
	"strconv"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/transforms"
)

// listedFields are those that a listing is made from. A category has only the first.
var listedFields = []string{"displayable", "identifier.sku.raw", "prices.offer", "relationship.product.id"}

// listing is what shoppers see of a thing in one store, in any of its documents. Its zero value is one that is absent.
type listing struct {
	id            int64
	exists, shown bool
	// unknown is set if a document cannot be built. That one stays as it is, so the thing is not harmed.
	unknown bool
	sku     string
	product string             // the id of the product that lists it
	source  []byte             // of the first document that is shown
	prices  map[string]float64 // the lowest offer price that is shown, by currency
}

func listingOf(id int64, source []byte) listing {
	l := listing{id: id}
	l.add(source)
	return l
}

// entryKey is what entries are counted by: the part number, or the id if there is none.
type entryKey struct {
	sku string
	id  int64
}

func (l listing) key() entryKey {
	if l.sku == "" {
		return entryKey{id: l.id}
	}
	return entryKey{sku: l.sku}
}

// add takes in a document's source, which is nil if it is absent.
func (l *listing) add(source []byte) {
	if source == nil {
		return
	}
	var d struct {
		Displayable bool `json:"displayable"`
		Identifier  struct {
			SKU struct {
				Raw string `json:"raw"`
			} `json:"sku"`
		} `json:"identifier"`
		Prices struct {
			Offer map[string]float64 `json:"offer"`
		} `json:"prices"`
		Relationship struct {
			Product struct {
				ID string `json:"id"`
			} `json:"product"`
		} `json:"relationship"`
	}
	_ = json.Unmarshal(source, &d) // what somebody wrote by hand shows what can be read of it
	l.exists, l.sku, l.product = true, d.Identifier.SKU.Raw, d.Relationship.Product.ID
	if !d.Displayable {
		return
	}
	if !l.shown {
		l.shown, l.source = true, source
	}
	if l.prices == nil {
		l.prices = d.Prices.Offer
	}
	for currency, price := range d.Prices.Offer {
		if lowest, ok := l.prices[currency]; !ok || price < lowest {
			l.prices[currency] = price
		}
	}
}

func (l *listing) addBuilt(d index.Document) {
	l.unknown = l.unknown || d.Err != nil
	l.add(d.Body)
}

// mayBeHarmed reports whether this new listing looks bad, so that it must be compared with the old one.
func (l listing) mayBeHarmed() bool {
	for _, price := range l.prices {
		if price <= 0 {
			return !l.unknown
		}
	}
	return !l.unknown && len(l.prices) == 0
}

// damage is one way in which an entry is harmed. After unharmed, the worst comes first.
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

func damageTo(before, after listing) damage {
	d, _, _ := compare(before, after)
	return d
}

// compare says what becomes of an entry, with its old and new values in words.
func compare(before, after listing) (d damage, was, becomes string) {
	switch {
	case !before.shown || after.unknown:
		return unharmed, "", ""
	case !after.exists:
		return vanishes, "displayable", "gone"
	case !after.shown:
		return isHidden, "displayable", "hidden"
	}
	for _, currency := range slices.Sorted(maps.Keys(before.prices)) {
		// Dropping one of several currencies is a shop's choice, and leaves the entry with a price.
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
