package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingLifetime is how long a measurement stays valid for a batch that read the database after the measurement
	// began. It is short, because the measurement may have missed that batch's changes.
	weighingLifetime = 3 * time.Second
	// retryLifetime is how long a measurement stays valid for a batch that read the database before the measurement began. It is
	// long because measuring many stores can make a batch time out, and the batch's retry must not measure them all again.
	retryLifetime = time.Minute
	// Between two measurements of a store, batches may harm at most 1/unweighedPart of its entries. This limits the
	// damage from a bad load that commits just after a measurement.
	unweighedPart = 100
)

// A weighing is the latest measurement of the harm to one store, cached so that batches can share it.
type weighing struct {
	mu    sync.Mutex
	index string
	began time.Time
	held  error // why the store is held, or nil
	room  int64 // how many more entries may be harmed before the store is measured again
}

// The serves method reports whether a batch can reuse this measurement. The batch read the database at the time read,
// and would harm the given number of entries.
func (w *weighing) serves(index string, read time.Time, harmed int64) bool {
	age := time.Since(w.began)
	return w.index == index && (w.began.After(read) && age < retryLifetime || age < weighingLifetime && harmed <= w.room)
}

// The admit method decides whether a batch's harmful writes may go ahead. It measures how much of the whole store would
// be harmed if the index matched the database, or reuses a recent measurement. If that is too much, it holds the store
// and returns the state.Harm as an error.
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
