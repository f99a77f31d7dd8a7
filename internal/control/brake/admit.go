package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingServes is how long a weighing may admit batches that read the database after it began.
	weighingServes = 3 * time.Second
	// weighingServesRetries is how long it may admit a batch that had read the database before. Weighing many stores
	// can make a batch too old to be sent, and its retry must not weigh them all again.
	weighingServesRetries = time.Minute
	// Later batches may together harm one in unweighedPart of the store. A bad load can commit just after a
	// weighing, and that is all of it that gets through.
	unweighedPart = 100
)

// weighing is the latest that this instance's batches have asked for in one store.
type weighing struct {
	mu    sync.Mutex
	index string
	began time.Time
	held  error // why the store is held, or nil
	room  int64 // entries that later batches may still harm
}

// serves reports whether the weighing can decide on a batch that read the database at some time.
func (w *weighing) serves(index string, read time.Time, harmed int64) bool {
	age := time.Since(w.began)
	return w.index == index && (w.began.After(read) && age < weighingServesRetries || age < weighingServes && harmed <= w.room)
}

// admit asks whether a batch that harms some things may be written. If the database as a whole harms too much of
// the store, it holds the store and returns why.
func (b *Brake) admit(ctx context.Context, serving state.Target, read time.Time, harmed int64) error {
	stored, _ := b.weighings.LoadOrStore(serving.Store, &weighing{})
	w := stored.(*weighing)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.serves(serving.Name, read, harmed) {
		began := time.Now()
		harm, err := b.check(ctx, serving, b.database(serving))
		if err != nil && !IsHeld(err) {
			return err
		}
		belowLimit := int64(b.Share*float64(harm.Entries)) - harm.Harmed()
		w.index, w.began, w.held, w.room = serving.Name, began, err, min(harm.Entries/unweighedPart, belowLimit)
	}
	if !w.began.After(read) {
		w.room -= harmed
	}
	return w.held
}
