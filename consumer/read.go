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

// readAttempts limits how often a batch is read again after recording new links, which a feed could add for ever.
const readAttempts = 3

// reading is what a batch read in its snapshot. Targets has only the indexes that the batch writes to.
type reading struct {
	state.BatchState
	began, ended time.Time
	ticket       int64
	timings      []sql.Timing
	rows         *index.Batch                    // nil if there is no index to write to
	serving      map[state.AliasKey]state.Target // every serving index, even if the batch does not write to it
}

// readWithLinks records the links that a batch depends on, such as from item to product, and then reads the batch. Any
// change that the snapshot misses commits after the links did, and so finds these documents by them.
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
		if last { // a change may have missed these documents, so they must be built again later
			end.update(func() { end.unlinked = append(end.unlinked, b.ids...) })
			return r, nil
		}
	}
}

// read takes a ticket and reads the batch's rows. It skips the rows if links are unrecorded, unless despiteLinks is set.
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

// writesTo reports whether the batch writes to an index. A rebuild's batch stops writing after the swap, unless an
// attempt has failed: that attempt's request may still arrive, and must be overwritten.
func (b batch) writesTo(t state.Target) bool {
	if !t.Written() || t.Kind != b.kind {
		return false
	}
	return b.run == "" || t.Run == b.run && (t.State == state.Incoming || !b.firstFailed.IsZero())
}
