package consumer

import (
	"slices"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// receiptsOf returns receipts for a round's ids. The sweep rechecks those ids if the round may have read a table in a temporary
// state, such as half-loaded. Ids that needed no write are included, because such a table may have hidden a change or a dependent.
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
		// An id whose documents were written always gets a receipt, because even a recheck may have read a temporary state.
		// An id that needed no write gets one last recheck, and no further receipt if that recheck writes nothing either.
		// Otherwise a busy shop's ids would be rechecked for ever.
		add(e, event.CauseRecheck, changed)
		if !e.Cause.Traits().Last {
			add(e, event.CauseLastRecheck, unwritten)
		}
	}
	return receipts
}
