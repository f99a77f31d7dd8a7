package consumer

import (
	"context"
	"maps"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/telemetry"
	"tidelta/producer"
	"tidelta/sql/state"
)

type change struct {
	state.AliasKey
	producer.AnnouncementType
}

type tally struct {
	touched map[string]bool
	changed map[change][]string // the _ids of the documents that have changed in a way that shoppers can see

	built, written, deleted, skipped int           // numbers of documents
	waited                           time.Duration // the time spent on the ledger, the brake and the engine
}

func (t *tally) count(of *item, exists, sent bool) {
	if exists {
		t.built++
	}
	switch {
	case sent && exists:
		t.written++
	case sent:
		t.deleted++
	case exists && of.outcome != withheld && of.outcome != contested:
		t.skipped++
	}
}

// record saves each id's outcome in the history, the ledger, the dead letters and, for a rebuild, the run's progress.
func (g *group) record(ctx context.Context, b batch, r reading, all items, sum *tally, end *roundEnd) error {
	var announcements []producer.Announcement
	if b.run == "" { // a rebuild is announced only when its aliases are swapped
		for c, ids := range sum.changed {
			announcements = append(announcements, producer.Announcement{Type: c.AnnouncementType, Alias: c.Alias(g.Env), IDs: ids})
		}
	}
	end.update(func() {
		end.announcements = append(end.announcements, announcements...)
		maps.Copy(end.touched, sum.touched)
		for _, it := range all {
			end.sent[it.id] = end.sent[it.id] || it.sent
		}
	})
	if b.salvage != nil {
		return carryOver(ctx, g.Engine, r, all)
	}

	settled := all.idsWith(unchanged, written, withheld, failed)
	end.times.Wrote(telemetry.Batch{
		Kind: b.kind, IDs: settled, Unwritten: all.idsWith(unchanged), Withheld: all.idsWith(withheld), Failed: all.idsWith(failed),
		Documents: sum.written, Deletes: sum.deleted, Skipped: sum.skipped, Queries: r.timings,
		FirstTried: b.firstFailed, Began: b.began, Read: r.ended, Written: time.Now(), InEngine: sum.waited,
	})
	// If shoppers can see a write, confirm it in the ledger only after the index is refreshed and the shop's caches are told.
	// Otherwise, after a crash, the next batch would skip the document as unchanged, and the caches would never be told.
	confirmed := all.confirmable(r.ticket)
	if len(announcements) > 0 || len(sum.touched) > 0 {
		end.update(func() { end.confirmations = append(end.confirmations, confirmed) })
	} else if err := state.Confirm(ctx, g.DB, confirmed); err != nil {
		return err
	}
	if failures := slices.DeleteFunc(slices.Clone(all), func(it *item) bool { return it.outcome != failed }); len(failures) > 0 {
		if err := g.setAside(ctx, b, r.ticket, failures, end); err != nil {
			return err
		}
	}
	if index.Of(b.kind).Hierarchy {
		if err := state.NoteCycles(ctx, g.DB, settled, r.rows.Cycles()); err != nil {
			return err
		}
	}
	if b.run != "" { // a rebuild writes to no serving index, so it clears no dead letter
		return state.AddRunProgress(ctx, g.DB, b.run, len(settled), sum.built, r.timings)
	}
	letters := slices.DeleteFunc(r.DeadLetters, func(id int64) bool { return all.find(id).outcome == contested })
	if len(letters) == 0 {
		return nil
	}
	// An id that has just failed again keeps its dead letter, which has this batch's ticket.
	return state.ClearDeadLetters(ctx, g.DB, b.kind, r.ticket, letters)
}

func (all items) confirmable(ticket int64) state.Written {
	confirmed := state.Written{Ticket: ticket, IDs: map[int32][]int64{}}
	for _, it := range all {
		if it.outcome == unchanged || it.outcome == written {
			for _, key := range it.ledgerKeys {
				confirmed.IDs[key] = append(confirmed.IDs[key], it.id)
			}
		}
	}
	return confirmed
}
