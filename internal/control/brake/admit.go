package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingLifetime is how long a weighing is reused for newer batches. It is short, since it has not seen their changes.
	weighingLifetime = 3 * time.Second
	// retryLifetime is how long a weighing is reused for batches that read the database before it. Weighing many stores
	// can make a batch time out, and the retry must not weigh them again.
	retryLifetime = time.Minute
	// Between two weighings, batches may harm 1/unweighedPart of a store. That bounds the harm
	// of a load that commits between them.
	unweighedPart = 100
)

// weighing caches the latest measurement of the harm to one store.
type weighing struct {
	mu    sync.Mutex
	index string
	began time.Time
	held  error // why the store is held, or nil
	room  int64 // entries that later batches may still harm
}

// serves reports whether the weighing can be reused for a batch. read is when the batch read the database.
func (w *weighing) serves(index string, read time.Time, harmed int64) bool {
	age := time.Since(w.began)
	return w.index == index && (w.began.After(read) && age < retryLifetime || age < weighingLifetime && harmed <= w.room)
}

// admit holds the store, and returns the harm as an error, if the database as a whole harms too much of the store.
func (b *Brake) admit(ctx context.Context, serving state.Target, entries int64, read time.Time, harmed int64) error {
	stored, _ := b.weighings.LoadOrStore(serving.Store, &weighing{})
	w := stored.(*weighing)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.serves(serving.Name, read, harmed) {
		began := time.Now()
		harm, err := b.weighAndHold(ctx, serving, entries, b.inDatabase(serving))
		if err != nil && !IsHeld(err) {
			return err
		}
		belowLimit := int64(b.Share*float64(harm.Entries)) - harm.Harmed()
		w.index, w.began, w.held = serving.Name, began, err
		w.room = min(harm.Entries/unweighedPart, belowLimit)
	}
	if !w.began.After(read) {
		w.room -= harmed
	}
	return w.held
}
