package model

import "time"

// Buyer is someone who shops under a contract.
type Buyer struct {
	// PriceGroup is the key in "prices" of what the buyer pays, or "" if the contract has no prices.
	PriceGroup string
	// Filtered is set if the contract has a catalog filter.
	Filtered bool

	view   *view
	filter row
}

// Buyer returns nil if calls for the contract must be refused.
func (s *Shop) Buyer(now time.Time, store, language, contract string) *Buyer {
	v := s.newView(s.get("store", store), language, now)
	document, t := v.contractDocuments()[contract], v.termsOf(contract)
	if document == nil || t.unsupported {
		return nil
	}
	group, _ := document["price_group"].(string)
	return &Buyer{group, t.filter != nil, v, t.filter}
}

// Allows reports whether an entry is in the contract's range.
func (b *Buyer) Allows(entry string) bool { return b.view.allows(b.filter, entry) }
