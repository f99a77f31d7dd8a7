package consumer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

var errUnbuilt = errors.New("it cannot be built")

// failures are the things of a batch that could not be written.
type failures struct {
	causes map[int64]error
	// documents are the _ids that failed. It is nil if all of those things' did.
	documents map[string]bool
}

func (f *failures) add(source int64, documentID string, cause error) {
	if f.causes == nil {
		f.causes, f.documents = map[int64]error{}, map[string]bool{}
	}
	f.causes[source], f.documents[documentID] = cause, true
}

func (f *failures) ids() []int64 { return slices.Sorted(maps.Keys(f.causes)) }

func (f *failures) has(documentID string) bool { return f.documents == nil || f.documents[documentID] }

// setAside makes dead letters, and then does what can be done without their documents, in a batch of
// its own. Those that the database says are gone or hidden are deleted. The others stay as they are,
// and an incoming index gets a copy.
func (g *group) setAside(ctx context.Context, b batch, ticket int64, failed failures, done *outcome) error {
	if err := state.Bury(ctx, g.DB, b.kind, ticket, failed.causes); err != nil {
		return err
	}
	b.ids, b.salvages, b.began = failed.ids(), &failed, time.Now()
	err := g.attempt(ctx, b, done)
	if index.IsRecordFault(err) || isTooSlow(err) {
		return nil // this is tried again when the dead letter is retried
	}
	return err
}

// carryOver copies documents from the serving indexes to the incoming ones.
func (w *writer) carryOver(ctx context.Context) error {
	for _, d := range w.unbuilt {
		key := index.KeyOf(w.kind, d.Store)
		for _, t := range w.keys[key] {
			from, isServed := w.servingTargets[key]
			if t.State != state.Incoming || !isServed || w.contested[d.Source] {
				continue
			}
			if err := w.Engine.Copy(ctx, from.Name, t.Name, d.ID); err != nil {
				return err
			}
		}
	}
	var loaded []string
	for _, t := range w.Targets {
		if isLoadedIncoming(t) {
			loaded = append(loaded, t.Name)
		}
	}
	return w.Engine.Refresh(ctx, loaded...)
}
