package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingLifetime is the maximum age of a measurement that began before a batch read the database. Such a measurement may
	// have missed the batch's changes, so the batch may reuse it only briefly.
	weighingLifetime = 3 * time.Second
	// retryLifetime is the maximum age of a measurement that began after a batch read the database. The limit is long, so that
	// a batch that timed out while measuring many stores can reuse those measurements on its retry.
	retryLifetime = time.Minute
	// A store is measured again once batches would harm more than 1/unweighedPart of its entries, because a bad load may have
	// committed since the last measurement.
	unweighedPart = 100
)

// A weighing is the latest measurement of how many of a store's entries would be harmed: deleted, hidden or left without
// a price. All batches that write to the store share the measurement.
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

// admit returns a state.Harm if the brake holds the store. To decide, it measures how many of the store's entries would be
// harmed, or reuses a recent measurement.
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
