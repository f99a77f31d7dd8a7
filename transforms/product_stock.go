package transforms

import (
	"math"

	"github.com/shopspring/decimal"
)

// StockRow is a row of INVENTORY. An entry's rows come by centre and store, because the order of
// a floating-point sum can show in its last digit.
type StockRow struct {
	Entry, Centre, Store int64
	Quantity             float64
}

// Inventory is the stock in one fulfilment centre, or in all.
type Inventory struct {
	Quantity float64 `json:"quantity"`
}

// inventories sums the stock of entries by centre, and under "total".
func inventories(store *Store, entries []*Entry) map[string]Inventory {
	sums := map[string]Inventory{}
	for _, e := range entries {
		for _, row := range e.stock {
			if !store.uses(row.Store) || finite(&row.Quantity) == nil {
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
