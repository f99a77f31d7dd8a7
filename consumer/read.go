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

// reading is what a batch's snapshot held.
type reading struct {
	state.BatchState
	begun   time.Time
	readAt  time.Time // when the snapshot ended
	ticket  int64
	timings []sql.Timing
	rows    *index.Batch // nil if there is nothing to write to
	// servingTargets has the index that serves each alias, whether or not the batch writes to it.
	servingTargets map[state.AliasKey]state.Target
}

// readWithLinks reads a batch in a snapshot that has its links on record, if it can find one.
func (g *group) readWithLinks(ctx context.Context, b batch, done *outcome) (reading, error) {
	for attempt := 1; ; attempt++ {
		last := attempt == readAttempts
		r, err := g.read(ctx, b, last)
		if err == nil {
			err = r.Unrecorded.Record(ctx, g.DB)
		}
		if err != nil || !r.BlocksSending() {
			return r, err
		}
		if last {
			// Widening may have missed these documents, so a later batch must build them once more.
			done.mu.Lock()
			done.again = append(done.again, b.ids...)
			done.mu.Unlock()
			return r, nil
		}
	}
}

// read takes a ticket and reads the batch's rows, unless links must be recorded first.
func (g *group) read(ctx context.Context, b batch, despiteLinks bool) (reading, error) {
	r := reading{begun: time.Now(), servingTargets: map[state.AliasKey]state.Target{}}
	err := g.DB.WithTicket(ctx, func(snap *sql.Snapshot) (err error) {
		defer func() { r.ticket, r.timings = snap.Ticket, snap.Timings }()
		if r.BatchState, err = state.ReadBatchState(ctx, snap, b.kind, b.ids, index.Of(b.kind).Needs); err != nil {
			return err
		}
		if r.Paused {
			return errPaused
		}
		for _, t := range r.Targets {
			if t.State == state.Serving {
				r.servingTargets[t.AliasKey] = t
			}
		}
		if r.Targets, err = g.targets(b, r.Targets); err != nil {
			return err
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
		if b.salvages != nil {
			r.rows, err = g.Builder.ReadWithdrawn(ctx, snap, b.kind, stores, b.ids, errUnbuilt)
		} else {
			r.rows, err = g.Builder.Read(ctx, snap, b.kind, stores, b.ids)
		}
		return err
	})
	r.readAt = time.Now()
	return r, err
}

// targets picks the indexes that the batch is written to.
func (g *group) targets(b batch, all []state.Target) ([]state.Target, error) {
	var chosen []state.Target
	for _, t := range all {
		if !t.Written() || t.Kind != b.kind || b.run != "" && t.Run != b.run || b.fillsNewIndex() && t.State != state.Incoming {
			continue
		}
		if err := cmp.Or(index.CheckFormat(t), g.Builder.CheckSettings(t)); err != nil {
			return nil, err
		}
		chosen = append(chosen, t)
	}
	return chosen, nil
}
