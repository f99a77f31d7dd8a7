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

// change is one kind of operation, write or delete, on the indexes of one alias.
type change struct {
	state.AliasKey
	producer.AnnouncementType
}

// tally sums up what a batch has sent.
type tally struct {
	touched map[string]bool     // the serving indexes that were written
	changed map[change][]string // the _ids whose change shoppers can see

	built, written, deleted, skipped int           // counts of documents
	waited                           time.Duration // on the ledger, the brake and the engine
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

// record reports the items' outcomes: to the round, the history, the ledger, the dead letters and a run's progress.
func (g *group) record(ctx context.Context, b batch, r reading, all items, sum *tally, end *roundEnd) error {
	var announcements []producer.Announcement
	if b.run == "" { // a rebuild is announced by its swap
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
	// Writes that shoppers can see are confirmed only at the end of the round. A later batch could otherwise skip a
	// document that a crash has left unrefreshed or unannounced.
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
	if b.run != "" { // a rebuild clears no dead letter, since it has not written to the serving indexes
		return state.AddRunProgress(ctx, g.DB, b.run, len(settled), sum.built, r.timings)
	}
	letters := slices.DeleteFunc(r.DeadLetters, func(id int64) bool { return all.find(id).outcome == contested })
	if len(letters) == 0 {
		return nil
	}
	// An id that failed again has this ticket on its dead letter by now, so that letter stays.
	return state.ClearDeadLetters(ctx, g.DB, b.kind, r.ticket, letters)
}

// confirmable returns the claims of the items whose documents are all in their indexes.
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
