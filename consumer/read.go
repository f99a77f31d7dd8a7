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

// readAttempts is how often a batch is read in search of a snapshot in which all its links are recorded. A feed
// that keeps adding links could otherwise delay the batch for ever.
const readAttempts = 3

// reading is what a batch read in its snapshot. Its Targets are only the indexes that the batch writes to.
type reading struct {
	state.BatchState
	began, ended time.Time
	ticket       int64
	timings      []sql.Timing
	rows         *index.Batch                    // nil if there is no index to write to
	serving      map[state.AliasKey]state.Target // every serving index, of any kind
}

// readWithLinks reads a batch in a snapshot in which its links are already recorded. Any change that the snapshot
// misses then commits after the links did, and so is widened along them.
func (g *group) readWithLinks(ctx context.Context, b batch, end *roundEnd) (reading, error) {
	for attempt := 1; ; attempt++ {
		last := attempt == readAttempts
		r, err := g.read(ctx, b, last)
		if err == nil {
			err = r.Unrecorded.Record(ctx, g.DB)
		}
		if err != nil || !r.BlocksSending() {
			return r, err
		}
		if last { // widening may have missed these documents, so a later batch must build them again
			end.update(func() { end.unlinked = append(end.unlinked, b.ids...) })
			return r, nil
		}
	}
}

// read takes a ticket and reads the batch's rows. If links must be recorded first, it reads no rows, unless despiteLinks is set.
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

// writesTo reports whether the batch writes to an index. A rebuild's batch normally stops writing once its run has
// swapped. After a failed attempt it goes on, since that attempt's request may still arrive and must be overwritten.
func (b batch) writesTo(t state.Target) bool {
	if !t.Written() || t.Kind != b.kind {
		return false
	}
	return b.run == "" || t.Run == b.run && (t.State == state.Incoming || !b.firstFailed.IsZero())
}
