package transforms

import (
	"maps"
	"math"
	"slices"

	"github.com/shopspring/decimal"
)

// StockRow is a row of INVENTORY. The rows come in a fixed order, because a floating-point sum depends on it.
type StockRow struct {
	Entry, Centre, Store int64
	Quantity             float64
	Unchecked            bool // the entry can be ordered whatever the quantity
}

// Inventory is the stock in one fulfilment centre, or the total over all centres.
type Inventory struct {
	Quantity float64 `json:"quantity"`
}

// sells reports whether the store can sell the stock in a row. A store can sell its own stock. It can also sell the stock of
// the stores in s.Suppliers, if that stock is at a fulfilment centre that s ships from.
func (s *Store) sells(row StockRow) bool {
	return row.Store == s.ID || slices.Contains(s.Suppliers, row.Store) && (len(s.Centres) == 0 || IDList(s.Centres).Has(row.Centre))
}

func inventories(store *Store, entries []*Entry) map[string]Inventory {
	sums := map[string]Inventory{}
	for _, e := range entries {
		for _, row := range e.stock {
			if !store.sells(row) || finite(&row.Quantity) == nil {
				continue
			}
			for _, key := range [...]string{formatID(row.Centre), "total"} {
				sums[key] = Inventory{addQuantities(sums[key].Quantity, row.Quantity)}
			}
		}
	}
	maps.DeleteFunc(sums, func(_ string, sum Inventory) bool { return finite(&sum.Quantity) == nil }) // drops overflowed sums
	return sums
}

// addQuantities uses decimal arithmetic for fractions, so that 0.1 + 0.2 metres of stock is exactly 0.3.
func addQuantities(sum, quantity float64) float64 {
	if math.IsInf(sum, 0) || sum == math.Trunc(sum) && quantity == math.Trunc(quantity) {
		return sum + quantity
	}
	return decimal.NewFromFloat(sum).Add(decimal.NewFromFloat(quantity)).InexactFloat64()
}

// stockedAt lists the fulfilment centres that can supply e or its published items, sorted by id.
func (p *Products) stockedAt(v View, e *Entry, shown []*Entry) []int64 {
	centres, hasRows := centresWithStock(v.Store, withItems(e, shown))
	if hasRows || e.Bean != bundleBean && e.Bean != packageBean {
		return centres
	}
	for i, component := range p.components(v.Store, e) {
		own, _ := centresWithStock(v.Store, withItems(component.Entry, p.ShownItems(v, component.Entry)))
		if i == 0 {
			centres = own
			continue
		}
		centres = slices.DeleteFunc(centres, func(centre int64) bool { return !IDList(own).Has(centre) })
	}
	return centres
}

func centresWithStock(store *Store, entries []*Entry) (centres []int64, hasRows bool) {
	for _, e := range entries {
		for _, row := range e.stock {
			if !store.sells(row) {
				continue
			}
			hasRows = true
			if row.Quantity > 0 || row.Unchecked {
				centres = append(centres, row.Centre)
			}
		}
	}
	return sortedSet(centres), hasRows
}
