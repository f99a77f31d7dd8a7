package consumer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/state"
	"tidelta/transforms"
)

// readAttempts limits how often readWithLinks reads a batch, since a feed could keep adding relations between rows for ever.
const readAttempts = 3

// A reading is what a batch read from its database snapshot. Its Targets are only the indexes that the batch writes to.
type reading struct {
	state.BatchState
	began, ended time.Time
	ticket       int64
	timings      []sql.Timing
	rows         *index.Batch                    // nil if there is no index to write to
	serving      map[state.AliasKey]state.Target // every serving index, even if the batch does not write to it
}

// readWithLinks saves the batch's links (relations such as item to product) before it reads the batch's rows. A related row may
// change just after the read. The saved links then let tidelta find the batch's documents and build them again.
func (g *group) readWithLinks(ctx context.Context, b batch, end *roundEnd) (reading, error) {
	for attempt := 1; ; attempt++ {
		last := attempt == readAttempts
		r, err := g.read(ctx, b, last)
		if err == nil {
			err = r.Record(ctx, g.DB)
		}
		if err != nil || !r.BlocksSending() {
			return r, err
		}
		if last { // links are still missing, so a concurrent change may miss these documents: build them again later
			end.update(func() { end.unlinked = append(end.unlinked, b.ids...) })
			return r, nil
		}
	}
}

// The read method takes a ticket and reads the batch's rows. It skips the rows if some of the batch's links must be saved first.
// With despiteLinks set, it reads the rows even then.
func (g *group) read(ctx context.Context, b batch, despiteLinks bool) (reading, error) {
	r := reading{began: time.Now(), serving: map[state.AliasKey]state.Target{}}
	err := g.DB.WithTicket(ctx, func(snap *sql.Snapshot) (err error) {
		defer func() { r.ticket, r.timings = snap.Ticket, snap.Timings }()
		r.BatchState, err = state.ReadBatchState(ctx, snap, b.kind, b.ids, index.Of(b.kind).Needs)
		if err != nil {
			return err
		}
		if r.Paused {
			return errPaused
		}
		for _, t := range r.Targets {
			if t.State == state.Serving {
				r.serving[t.AliasKey] = t
			}
		}
		r.Targets = slices.DeleteFunc(r.Targets, func(t state.Target) bool { return !b.writesTo(t) })
		for _, t := range r.Targets {
			if err := cmp.Or(index.CheckFormat(t), g.Builder.CheckSettings(t)); err != nil {
				return err
			}
		}
		if len(r.Targets) == 0 || r.BlocksSending() && !despiteLinks {
			return nil
		}
		stores, err := g.Builder.Stores(ctx, snap)
		if err != nil {
			return err
		}
		stores = slices.DeleteFunc(stores, func(store transforms.Store) bool {
			return !slices.ContainsFunc(r.Targets, func(t state.Target) bool { return t.AliasKey == index.KeyOf(b.kind, store.ID) })
		})
		g.sizes.note(b.kind, stores)
		if b.salvage != nil {
			r.rows, err = g.Builder.ReadWithdrawn(ctx, snap, b.kind, stores, b.ids, errUnbuilt)
		} else {
			r.rows, err = g.Builder.Read(ctx, snap, b.kind, stores, b.ids)
		}
		return err
	})
	r.ended = time.Now()
	return r, err
}

// writesTo reports whether the batch writes to the index t. A rebuild's batch writes only to that rebuild's indexes, and only
// until the aliases are swapped. A batch that has failed before writes after the swap too: its failed request may still reach the
// engine, and leave old documents that must be overwritten.
func (b batch) writesTo(t state.Target) bool {
	if !t.Written() || t.Kind != b.kind {
		return false
	}
	return b.run == "" || t.Run == b.run && (t.State == state.Incoming || !b.firstFailed.IsZero())
}
