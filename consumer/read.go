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

// readAttempts is the most times that readWithLinks reads a batch. Without a limit, a feed that keeps adding new relations
// between rows could make it read for ever.
const readAttempts = 3

// A reading has everything that a batch read from its database snapshot. Its Targets field lists only the indexes that the
// batch writes to.
type reading struct {
	state.BatchState
	began, ended time.Time
	ticket       int64
	timings      []sql.Timing
	rows         *index.Batch                    // nil if there is no index to write to
	serving      map[state.AliasKey]state.Target // every serving index, even if the batch does not write to it
}

// readWithLinks reads a batch, after first recording its links: the relations that its documents depend on, such as from an
// item to its product. If a change is too late for the batch's snapshot, it commits after the links were recorded. That
// change can then follow the links to find these documents, and have them built again.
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
		if last { // a concurrent change may not have found these documents, so build them again later
			end.update(func() { end.unlinked = append(end.unlinked, b.ids...) })
			return r, nil
		}
	}
}

// The read method takes a ticket and reads the batch's rows. If some of the batch's links (see readWithLinks) are not
// recorded yet, it returns without reading the rows, unless despiteLinks is true.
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

// writesTo reports whether the batch writes to the index t. A rebuild's batch normally stops writing once the aliases are
// swapped. But if an earlier attempt failed, its request may still reach the engine, so the batch must overwrite it.
func (b batch) writesTo(t state.Target) bool {
	if !t.Written() || t.Kind != b.kind {
		return false
	}
	return b.run == "" || t.Run == b.run && (t.State == state.Incoming || !b.firstFailed.IsZero())
}
