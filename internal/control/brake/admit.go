package brake

import (
	"context"
	"sync"
	"time"

	"tidelta/sql/state"
)

const (
	// weighingLifetime is how long a weighing admits batches that read the database after it began. It is short because
	// such a batch may contain changes that the weighing did not see.
	weighingLifetime = 3 * time.Second
	// retryLifetime is how long a weighing admits batches that read the database before it began. Weighing many stores can
	// make a batch too old to send, and the retry must not weigh them all again.
	retryLifetime = time.Minute
	// After a weighing, batches may together harm 1/unweighedPart of the store. So a bad load that commits just after a
	// weighing does no more harm than that.
	unweighedPart = 100
)

// weighing is the result of the latest weighing that this instance's batches caused in one store.
type weighing struct {
	mu    sync.Mutex
	index string
	began time.Time
	held  error // why the store is held, or nil
	room  int64 // entries that later batches may still harm
}

// serves reports whether the weighing can decide on a batch that read the database at the time read.
func (w *weighing) serves(index string, read time.Time, harmed int64) bool {
	age := time.Since(w.began)
	return w.index == index && (w.began.After(read) && age < retryLifetime || age < weighingLifetime && harmed <= w.room)
}

// admit decides whether a harmful batch may be written. If the database as a whole harms too much of the store, admit holds
// the store and returns the harm as an error.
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
