package consumer

import (
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// receiptsOf says what to do again if a round turns out to have read a state that passed. That includes the ids
// which needed no write, since the state may have hidden their change, and widening, which it may have misled.
// A recheck that wrote nothing leaves no receipt, or no id would ever come to rest.
func receiptsOf(events []event.Event, sent map[int64]bool) (receipts []changes.Receipt) {
	for _, e := range events {
		receipt := changes.Receipt{Subject: shop.Subject(e.Kind), Action: event.Build, Changed: e.Changed}
		if dependents.Reported(e) {
			receipt.Action = event.Update
		}
		ids := e.IDs
		if e.Cause.Traits().Rechecks {
			ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return !sent[id] })
		}
		if len(ids) == 0 {
			continue
		}
		at := slices.IndexFunc(receipts, func(r changes.Receipt) bool {
			return r.Subject == receipt.Subject && r.Action == receipt.Action && r.Changed == receipt.Changed
		})
		if at < 0 {
			at, receipts = len(receipts), append(receipts, receipt)
		}
		receipts[at].Keys = append(receipts[at].Keys, ids...)
	}
	return receipts
}
