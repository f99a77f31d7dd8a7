package model

import "time"

// Buyer is someone who shops under a contract.
type Buyer struct {
	// PriceGroup is the key of the buyer's price in a document's "prices" field, or "" if the contract has no prices.
	PriceGroup string
	// Filtered is set if the contract has a catalog filter.
	Filtered bool

	view   *view
	filter row
}

// Buyer returns a buyer under the contract, or nil if the Query API must refuse that contract.
func (s *Shop) Buyer(now time.Time, store, language, contract string) *Buyer {
	v := s.newView(s.get("store", store), language, now)
	document, t := v.contractDocuments()[contract], v.termsOf(contract)
	if document == nil || t.unsupported {
		return nil
	}
	group, _ := document["price_group"].(string)
	return &Buyer{group, t.filter != nil, v, t.filter}
}

// Allows reports whether the contract lets the buyer see an entry.
func (b *Buyer) Allows(entry string) bool { return b.view.allows(b.filter, entry) }
