package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/sql/state"
)

const (
	// maxAge is the oldest that a batch may be when its reply comes. The engine forgets deletes, so
	// an older write may have brought a document back, and the batch is done again to undo that.
	maxAge = search.DeleteMemory / 6
	// maxAgeAlone is the same for one id that has overrun, since it cannot be split.
	maxAgeAlone = search.DeleteMemory * 5 / 6
)

var errTooOld = errors.New("a batch took so long that the engine may have forgotten a later delete")

// request is a bulk request being filled.
type request struct {
	body    search.Bulk
	sources []int64  // the id behind each operation
	ids     []string // and its _id
}

// queue adds those of a thing's documents that are due to the requests.
func (w *writer) queue(t *thing) {
	for i, d := range t.documents {
		var sent, visible bool
		for _, c := range t.claims {
			if !w.isDue(t, i, c) {
				continue
			}
			to := &w.incoming
			if c.Target.State == state.Serving {
				to, w.touched[c.Target.Name] = &w.serving, true
			}
			to.body.Reserve(len(w.bodies))
			to.body.Add(c.Target.Name, d.ID, w.ticket, d.Body)
			to.sources, to.ids = append(to.sources, d.Source), append(to.ids, d.ID)
			// A write to a loaded incoming index is announced too, because its swap may already have been announced.
			sent, visible = true, visible || c.Target.State == state.Serving || c.Target.Loaded
		}
		if visible {
			w.noteChange(t.key, d.ID, d.Body == nil)
		}
		if sent {
			w.noteSent(t.key, d)
		} else if d.Body != nil && !w.withheld[t.id] {
			w.skipped++
		}
	}
	for _, c := range t.claims {
		if !c.Unchanged {
			w.written.IDs[c.Target.LedgerKey] = append(w.written.IDs[c.Target.LedgerKey], t.id)
		}
	}
}

func (w *writer) noteSent(key state.AliasKey, d index.Document) {
	w.sent[d.Source] = true
	if d.Body == nil {
		w.deletes++
		return
	}
	w.documents++
	if w.fields[key] == nil {
		w.fields[key] = map[search.Field]bool{}
	}
	for _, field := range d.Fields {
		w.fields[key][field] = true
	}
}

func (w *writer) sendQueued(ctx context.Context) error {
	if err := w.mapFields(ctx); err != nil {
		return err
	}
	if len(w.incoming.ids) > 0 {
		w.incoming.body.Refresh = w.refreshesIncoming()
		if err := w.send(ctx, &w.incoming); err != nil {
			return err
		}
	}
	if len(w.serving.ids) == 0 {
		return nil
	}
	return w.send(ctx, &w.serving)
}

// refreshesIncoming reports whether a request to incoming indexes refreshes them. It does once an index is loaded,
// since that is about to serve. A replay also does while live changes are coming: otherwise its buffer grows until
// writing it out holds up their writes for a second or more.
func (w *writer) refreshesIncoming() bool {
	return w.batch.run != "" && w.traffic.busy() || slices.ContainsFunc(w.Targets, isLoadedIncoming)
}

func isLoadedIncoming(t state.Target) bool { return t.State == state.Incoming && t.Loaded }

func (w *writer) mapFields(ctx context.Context) error {
	for key, set := range w.fields {
		fields := slices.Collect(maps.Keys(set))
		for _, t := range w.keys[key] {
			full, err := w.Engine.MapFields(ctx, t.Name, t.UUID, search.KnownTo(t.Format, fields))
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
	refusals, err := w.Engine.Send(ctx, &r.body)
	if w.unanswered(err) && w.Engine.Ping(ctx) == nil {
		return fmt.Errorf("%w: %w", errTooOld, err) // the engine is there, so it is this request that takes too long
	}
	if err != nil {
		return err
	}
	if w.tooOld() {
		return errTooOld
	}
	if len(refusals) > 0 {
		if err := w.checkTargets(ctx); err != nil {
			return err
		}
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

// checkTargets fails if an index is not the one that we made. A write to a deleted index makes a new one, which
// guesses its mapping and so refuses sound documents.
func (w *writer) checkTargets(ctx context.Context) error {
	uuids, err := w.Engine.UUIDs(ctx, search.IndexPrefix(w.Env)+"*")
	if err != nil {
		return err
	}
	for _, t := range w.Targets {
		if uuids[t.Name] != t.UUID {
			return fmt.Errorf("the index %s has been deleted or replaced", t.Name)
		}
	}
	return nil
}
