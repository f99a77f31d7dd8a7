package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/telemetry"
	"tidelta/sql/state"
)

const (
	// requestBytes is the size at which a bulk request is sent.
	requestBytes = 2 << 20
	// maxAge is the oldest that a batch may be when its reply comes. The engine forgets deletes, so
	// an older write may have brought a document back, and the batch is done again to undo that.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the same for one id that has overrun, since it cannot be split.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

var bulkBodies = sync.Pool{New: func() any { return new(search.Bulk) }}

// request is a bulk request being filled.
type request struct {
	body    *search.Bulk
	sources []int64  // the id behind each operation
	ids     []string // and its _id
}

// writer sends the documents of one reading.
type writer struct {
	*group
	batch
	reading
	keys map[state.AliasKey][]state.Target
	// The incoming indexes are written first, so that a swap never shows an older document.
	incoming, serving  request
	fields             map[state.AliasKey]map[search.Field]bool
	documents, deletes int
	failures           failures
	unbuilt            []index.Document // of a salvage
	changed            map[change][]string
	refused            map[string]bool // by _id
	inEngine           time.Duration
}

// write sends a reading's documents, then records what became of them.
func (g *group) write(ctx context.Context, b batch, r reading, done *outcome) error {
	if r.rows == nil {
		return nil
	}
	read := time.Now()
	w := writer{
		group: g, batch: b, reading: r,
		keys:     map[state.AliasKey][]state.Target{},
		incoming: request{body: bulkBodies.Get().(*search.Bulk)},
		serving:  request{body: bulkBodies.Get().(*search.Bulk)},
		fields:   map[state.AliasKey]map[search.Field]bool{},
		changed:  map[change][]string{},
		refused:  map[string]bool{},
	}
	done.mu.Lock()
	for _, t := range r.Targets {
		w.keys[t.AliasKey] = append(w.keys[t.AliasKey], t)
		if t.State == state.Serving {
			done.touched[t.Name] = true
		}
	}
	done.mu.Unlock()

	if err := r.rows.Each(func(d index.Document) error { return w.add(ctx, d) }); err != nil {
		return err
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	bulkBodies.Put(w.incoming.body)
	bulkBodies.Put(w.serving.body)
	done.mu.Lock()
	done.news = append(done.news, w.announcements()...)
	done.mu.Unlock()
	if b.salvages != nil {
		return w.carryOver(ctx, w.unbuilt)
	}
	done.times.Wrote(telemetry.Batch{
		Kind: b.kind, IDs: b.ids, Failed: w.failures.ids(), Documents: w.documents, Deletes: w.deletes,
		FirstTried: b.firstFailed, Began: b.began, Read: read, Written: time.Now(), InEngine: w.inEngine, Queries: r.timings,
	})
	return w.record(ctx, done)
}

func (w *writer) add(ctx context.Context, d index.Document) error {
	switch {
	case w.salvages != nil && !w.salvages.has(d.ID):
		return nil
	case d.Err != nil:
		w.failures.add(d.Source, d.ID, d.Err)
		w.unbuilt = append(w.unbuilt, d)
		return nil //nolint:nilerr // it becomes a dead letter, and the batch goes on
	case d.Body != nil:
		w.documents++
	case w.fillsNewIndex():
		return nil // what a change has put there, the next change takes out
	default:
		w.deletes++
	}
	key := index.KeyOf(w.kind, d.Store)
	w.noteChange(key, d.ID, d.Body == nil)
	if w.fields[key] == nil {
		w.fields[key] = map[search.Field]bool{}
	}
	for _, field := range d.Fields {
		w.fields[key][field] = true
	}
	for _, t := range w.keys[key] {
		to := &w.serving
		if t.State == state.Incoming {
			to = &w.incoming
		}
		to.body.Add(t.Name, d.ID, w.ticket, d.Body)
		to.sources, to.ids = append(to.sources, d.Source), append(to.ids, d.ID)
	}
	if max(w.incoming.body.Size(), w.serving.body.Size()) < requestBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *writer) flush(ctx context.Context) error {
	defer func(began time.Time) { w.inEngine += time.Since(began) }(time.Now())
	if err := w.mapFields(ctx); err != nil {
		return err
	}
	if err := w.send(ctx, &w.incoming); err != nil {
		return err
	}
	if err := w.refreshIncoming(ctx); err != nil {
		return err
	}
	return w.send(ctx, &w.serving)
}

func (w *writer) refreshIncoming(ctx context.Context) error {
	// A loaded index is about to serve. One that is still filling would pile up a buffer that takes
	// seconds to write out, on the threads that refresh for live changes.
	var toRefresh []string
	for _, t := range w.Targets {
		if t.State == state.Incoming && (t.Loaded || w.batch.run != "" && w.traffic.busy()) {
			toRefresh = append(toRefresh, t.Name)
		}
	}
	return w.Engine.Refresh(ctx, toRefresh...)
}

func (w *writer) mapFields(ctx context.Context) error {
	for key, set := range w.fields {
		fields := slices.Collect(maps.Keys(set))
		for _, t := range w.keys[key] {
			full, err := w.Engine.MapFields(ctx, t.Name, t.UUID, fields)
			if err == nil && full {
				err = state.NoteFieldLimit(ctx, w.DB, t.Name)
			}
			if err != nil {
				return err
			}
		}
	}
	clear(w.fields)
	return nil
}

func (w *writer) tooOld() bool {
	age := time.Since(w.begun)
	return age > maxAgeAlone || age > maxAge && w.overruns == 0
}

// unanswered reports whether we, or a proxy, gave up waiting for the engine's reply.
func (w *writer) unanswered(err error) bool {
	var failure *search.Error
	return errors.As(err, &failure) &&
		(failure.Status == http.StatusGatewayTimeout || failure.Status == 0 && time.Since(w.begun) > maxAge)
}

func (w *writer) send(ctx context.Context, r *request) error {
	if w.tooOld() {
		return errTooOld
	}
	refusals, err := w.Engine.Send(ctx, r.body)
	if w.unanswered(err) && w.Engine.Ping(ctx) == nil {
		return fmt.Errorf("%w: %w", errTooOld, err) // the engine is there, so it is this request that takes too long
	}
	if err != nil {
		return err
	}
	if w.tooOld() {
		return errTooOld
	}
	for _, refusal := range refusals {
		w.failures.add(r.sources[refusal.Position], r.ids[refusal.Position], refusal.Err)
		if r == &w.serving {
			w.refused[r.ids[refusal.Position]] = true
		}
	}
	r.body.Reset()
	r.sources, r.ids = r.sources[:0], r.ids[:0]
	return nil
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
		// A replay clears no letter, since it has not written to the serving indexes.
		return state.AddRunProgress(ctx, w.DB, w.batch.run, len(w.ids), w.documents, w.timings)
	}
	if len(w.DeadLetters) > 0 {
		// Those that failed again have this ticket by now, and stay.
		return state.ClearDeadLetters(ctx, w.DB, w.kind, w.ticket, w.DeadLetters)
	}
	return nil
}
