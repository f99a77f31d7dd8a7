package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingLifetime is how long a measurement may be reused by batches that read the database after the measurement began. It is
	// short, because the measurement may have missed their changes.
	weighingLifetime = 3 * time.Second
	// retryLifetime is the same limit for batches that read the database before the measurement began. It is long, so that a batch
	// that timed out while measuring many stores does not measure them all again on its retry.
	retryLifetime = time.Minute
	// Between measurements, batches may harm only 1/unweighedPart of a store's entries, since a bad load may have just committed.
	unweighedPart = 100
)

// A weighing is the latest measurement of the harm to one store. Batches share it.
type weighing struct {
	mu    sync.Mutex
	index string
	began time.Time
	held  error // why the store is held, or nil
	room  int64 // how many more entries may be harmed before the store is measured again
}

// serves reports whether a batch can reuse the measurement. `read` is the time when the batch read the database.
func (w *weighing) serves(index string, read time.Time, harmed int64) bool {
	age := time.Since(w.began)
	return w.index == index && (w.began.After(read) && age < retryLifetime || age < weighingLifetime && harmed <= w.room)
}

// admit measures the whole store, or reuses a recent measurement. It returns a state.Harm if the store is held.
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
