package consumer

import (
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// receiptsOf lists the work to repeat if the round turns out to have read a passing state of the database. That
// includes the ids that needed no write, since the state may have hidden their change. It includes widening too,
// which the state may have misled.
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
			at = len(receipts)
			receipts = append(receipts, receipt)
		}
		receipts[at].Keys = append(receipts[at].Keys, ids...)
	}
	for _, e := range events {
		var changed, unwritten []int64
		for _, id := range e.IDs {
			if sent[id] && e.Run == "" {
				changed = append(changed, id)
			} else {
				unwritten = append(unwritten, id)
			}
		}
		// The recheck of a changed document may meet the same passing state, as when a job repeats, so it is rechecked
		// in turn. A last recheck that writes nothing leaves no receipt, or a busy shop's ids would be rechecked for ever.
		add(e, event.CauseRecheck, changed)
		if !e.Cause.Traits().Last {
			add(e, event.CauseLastRecheck, unwritten)
		}
	}
	return receipts
}
