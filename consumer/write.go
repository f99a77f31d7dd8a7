package consumer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/telemetry"
	"tidelta/sql/state"
)

// requestBytes is how much of a batch's documents is gathered, claimed and sent at a time.
const requestBytes = 1 << 20

// buffers are the memory that one writer passes on to the next.
type buffers struct {
	bodies []byte // of the things gathered
	// The incoming indexes are written first, so that a swap never shows an older document.
	incoming, serving request
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{bodies: make([]byte, 0, requestBytes*5/4)} }}

// thing is the documents of one id in one alias.
type thing struct {
	key       state.AliasKey
	id        int64
	documents []index.Document
	digests   []state.Digest // for each document
	claims    []*state.Claim // for each target
}

// writer sends the documents of one reading.
type writer struct {
	*group
	batch
	reading
	*buffers
	keys     map[state.AliasKey][]state.Target
	gathered []*thing
	fields   map[state.AliasKey]map[search.Field]bool

	written                   state.Written
	sent, withheld, contested map[int64]bool  // by id
	touched                   map[string]bool // serving indexes
	failures                  failures
	unbuilt                   []index.Document // those that a salvage copies from the serving index
	changed                   map[change][]string
	refused                   map[string]bool // by _id

	built, documents, deletes, skipped int
	inEngine                           time.Duration
}

// write sends those of a reading's documents that have changed, then records what became of them. It
// returns the ids that another batch has claimed, and that must be read again.
func (g *group) write(ctx context.Context, b batch, r reading, done *outcome) (contested []int64, err error) {
	if r.rows == nil {
		return nil, nil
	}
	w := writer{
		group: g, batch: b, reading: r, buffers: spareBuffers.Get().(*buffers),
		keys:    map[state.AliasKey][]state.Target{},
		fields:  map[state.AliasKey]map[search.Field]bool{},
		written: state.Written{Ticket: r.ticket, IDs: map[int32][]int64{}},
		sent:    map[int64]bool{}, withheld: map[int64]bool{}, contested: map[int64]bool{},
		touched: map[string]bool{}, changed: map[change][]string{}, refused: map[string]bool{},
	}
	for _, t := range r.Targets {
		w.keys[t.AliasKey] = append(w.keys[t.AliasKey], t)
	}
	if err := r.rows.Each(func(d index.Document) error { return w.add(ctx, d) }); err != nil {
		return nil, err
	}
	if err := w.flush(ctx); err != nil {
		return nil, err
	}
	spareBuffers.Put(w.buffers)
	news := w.announcements()
	done.mu.Lock()
	done.news = append(done.news, news...)
	maps.Copy(done.touched, w.touched)
	maps.Copy(done.sent, w.sent)
	done.mu.Unlock()

	contested = slices.Sorted(maps.Keys(w.contested))
	if b.salvages != nil {
		return contested, w.carryOver(ctx)
	}
	w.ids = slices.DeleteFunc(slices.Clone(w.ids), func(id int64) bool { return w.contested[id] })
	done.times.Wrote(telemetry.Batch{
		Kind: b.kind, IDs: w.ids, Failed: w.failures.ids(), Unwritten: w.unwritten(), Withheld: slices.Sorted(maps.Keys(w.withheld)),
		Documents: w.documents, Deletes: w.deletes, Skipped: w.skipped,
		FirstTried: b.firstFailed, Began: b.began, Read: r.readAt, Written: time.Now(), InEngine: w.inEngine, Queries: r.timings,
	})
	if err := w.confirm(ctx, len(news) > 0, done); err != nil {
		return nil, err
	}
	return contested, w.record(ctx, done)
}

// add gathers a document. The documents of a thing come together, and are claimed together unless they are huge.
func (w *writer) add(ctx context.Context, d index.Document) error {
	key := index.KeyOf(w.kind, d.Store)
	continues := func() bool {
		last := len(w.gathered) - 1
		return last >= 0 && w.gathered[last].key == key && w.gathered[last].id == d.Source
	}
	if len(w.bodies) >= requestBytes && !continues() || len(w.bodies) >= 8*requestBytes {
		if err := w.flush(ctx); err != nil {
			return err
		}
	}
	if !continues() {
		w.gathered = append(w.gathered, &thing{key: key, id: d.Source})
	}
	switch {
	case w.salvages != nil && !w.salvages.has(d.ID):
		d.Body, d.Err = nil, errUnbuilt // it was written, so it is left as it is
	case w.salvages != nil && d.Err != nil:
		w.unbuilt = append(w.unbuilt, d)
	case d.Err != nil:
		w.failures.add(d.Source, d.ID, d.Err)
	case d.Body != nil:
		w.built++
		w.bodies = append(w.bodies, d.Body...)
		d.Body = w.bodies[len(w.bodies)-len(d.Body):]
	}
	t := w.gathered[len(w.gathered)-1]
	t.documents, t.digests = append(t.documents, d), append(t.digests, state.DigestOf(d.ID, index.Content(d.Body)))
	return nil
}

// flush takes what has been gathered past the ledger and the brake, and to the engine.
func (w *writer) flush(ctx context.Context) error {
	defer func(began time.Time) { w.inEngine += time.Since(began) }(time.Now())
	things, err := w.claim(ctx, w.gathered)
	if err != nil {
		return err
	}
	if err := w.screen(ctx, things); err != nil {
		return err
	}
	w.keepNames(ctx, things)
	for _, t := range things {
		w.queue(t)
	}
	w.gathered, w.bodies = nil, w.bodies[:0]
	return w.sendQueued(ctx)
}

// unwritten lists the ids whose documents were right already.
func (w *writer) unwritten() []int64 {
	return slices.DeleteFunc(slices.Clone(w.ids), func(id int64) bool { return w.sent[id] || w.withheld[id] || w.failures.causes[id] != nil })
}

// record notes dead letters, cycles and a run's progress.
func (w *writer) record(ctx context.Context, done *outcome) error {
	if len(w.failures.causes) > 0 {
		if err := w.setAside(ctx, w.batch, w.ticket, w.failures, done); err != nil {
			return err
		}
	}
	if index.Of(w.kind).Hierarchy {
		if err := state.NoteCycles(ctx, w.DB, w.ids, w.rows.Cycles()); err != nil {
			return err
		}
	}
	if w.batch.run != "" {
		// A replay clears no dead letter, since it has not written to the serving indexes.
		return state.AddRunProgress(ctx, w.DB, w.batch.run, len(w.ids), w.built, w.timings)
	}
	if letters := slices.DeleteFunc(w.DeadLetters, func(id int64) bool { return w.contested[id] }); len(letters) > 0 {
		// Those that failed again have this ticket by now, and stay.
		return state.ClearDeadLetters(ctx, w.DB, w.kind, w.ticket, letters)
	}
	return nil
}
