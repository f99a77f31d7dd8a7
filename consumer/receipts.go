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
func receiptsOf(events []event.Event, sent map[int64]bool) (receipts []changes.Receipt) {
	add := func(e event.Event, recheck event.Cause, ids []int64) {
		if len(ids) == 0 {
			return
		}
		receipt := changes.Receipt{Subject: shop.Subject(e.Kind), Action: event.Build, Changed: e.Changed, Cause: recheck}
		if dependents.Reported(e) {
			receipt.Action = event.Update
		}
		at := slices.IndexFunc(receipts, func(r changes.Receipt) bool {
			return r.Subject == receipt.Subject && r.Action == receipt.Action && r.Changed == receipt.Changed && r.Cause == recheck
		})
		if at < 0 {
			at, receipts = len(receipts), append(receipts, receipt)
		}
		receipts[at].Keys = append(receipts[at].Keys, ids...)
	}
	for _, e := range events {
		var changed, others []int64
		for _, id := range e.IDs {
			if sent[id] && e.Run == "" {
				changed = append(changed, id)
			} else {
				others = append(others, id)
			}
		}
		// The recheck of a changed document may meet the same state again, as under a job that repeats, so it leaves
		// a receipt in turn. The last one leaves none, or no id would come to rest in a busy shop.
		add(e, event.CauseRecheck, changed)
		if !e.Cause.Traits().Last {
			add(e, event.CauseLastRecheck, others)
		}
	}
	return receipts
}
