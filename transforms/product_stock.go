package transforms

// StockRow is a row of INVENTORY. An entry's rows come by centre and store, because the order of
// a floating-point sum shows in its last digit.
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
				sums[key] = Inventory{sums[key].Quantity + row.Quantity}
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
