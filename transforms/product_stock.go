package transforms

import (
	"math"
	"slices"

	"github.com/shopspring/decimal"
)

// StockRow is a row of INVENTORY. An entry's rows come by centre and store, because the order of
// a floating-point sum can show in its last digit.
type StockRow struct {
	Entry, Centre, Store int64
	Quantity             float64
	Unchecked            bool // it can be ordered whatever the quantity
}

// Inventory is the stock in one fulfilment centre, or in all.
type Inventory struct {
	Quantity float64 `json:"quantity"`
}

// sells reports whether a row is the store's own, or a supplier's at a centre that the store ships from.
func (s *Store) sells(row StockRow) bool {
	if row.Store == s.ID {
		return true
	}
	_, shipsFrom := slices.BinarySearch(s.Centres, row.Centre)
	return slices.Contains(s.Suppliers, row.Store) && (shipsFrom || len(s.Centres) == 0)
}

// inventories sums the stock of entries by centre, and under "total".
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
	for key, sum := range sums {
		if finite(&sum.Quantity) == nil { // it overflowed
			delete(sums, key)
		}
	}
	return sums
}

// addQuantities adds fractions as decimals, so that 0.1 and 0.2 metres in stock are 0.3.
func addQuantities(sum, quantity float64) float64 {
	if math.IsInf(sum, 0) || sum == math.Trunc(sum) && quantity == math.Trunc(quantity) {
		return sum + quantity
	}
	return decimal.NewFromFloat(sum).Add(decimal.NewFromFloat(quantity)).InexactFloat64()
}

// StockedAt lists, by id, the centres that can supply e. It takes e's shown items.
func (p *Products) StockedAt(v View, e *Entry, shown []*Entry) []int64 {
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
		centres = slices.DeleteFunc(centres, func(centre int64) bool {
			_, found := slices.BinarySearch(own, centre)
			return !found
		})
	}
	return centres
}

func centresWithStock(store *Store, entries []*Entry) (centres []int64, hasRows bool) {
	for _, e := range entries {
		for _, row := range e.stock {
			if !store.sells(row) {
				continue
			}
			if hasRows = true; row.Quantity > 0 || row.Unchecked {
				centres = append(centres, row.Centre)
			}
		}
	}
	slices.Sort(centres)
	return slices.Compact(centres), hasRows
}
