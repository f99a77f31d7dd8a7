package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

var errPanic = errors.New("a bug in tidelta")

// IsRecordFault reports whether a batch failed because of particular ids, and so would succeed without those ids.
func IsRecordFault(err error) bool { return sql.IsDataError(err) || errors.Is(err, errPanic) }

// Contain must be deferred. It turns a panic into an error for which IsRecordFault is true.
// Without it, one bad id would crash every instance that received the id's event.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("a record caused a panic", "panic", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("%w: %v", errPanic, cause)
	}
}

// Unreadable returns a stand-in batch for an id that Read failed on. Every document in that batch has `cause` as its Err.
func Unreadable(kind event.Kind, stores []transforms.Store, id int64, cause error) *Batch {
	return &Batch{scope: Of(kind).scope, stores: stores, ids: []int64{id}, write: func(w *writer) error {
		return w.eachPosition(func(position int, _ int64) error { return w.emit(position, id, &part{err: cause}) })
	}}
}

// ReadWithdrawn is used instead of Read when documents cannot be built. It reads only the rows' keys and flags.
// The returned batch deletes the documents whose rows are gone or hidden, and gives every other document `cause` as its Err.
// If Type.failsClosed is set for this kind, the batch deletes all the documents.
func (b *Builder) ReadWithdrawn(ctx context.Context, snap *sql.Snapshot, kind event.Kind, stores []transforms.Store, ids []int64, cause error) (*Batch, error) {
	type place struct {
		store, language int64
		shop.Shown
	}
	shown := map[place]bool{}
	for i := range stores {
		if Of(kind).failsClosed {
			break // `shown` stays empty, so every document is deleted
		}
		for _, view := range b.Views(&stores[i]) {
			rows, err := shop.MayBeShown(ctx, snap, kind, view, ids)
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				shown[place{stores[i].ID, view.Language.ID, row}] = true
			}
		}
	}
	return &Batch{scope: Of(kind).scope, stores: stores, ids: ids, write: func(w *writer) error {
		return w.eachPosition(func(position int, id int64) error {
			anywhere := place{w.store.ID, w.viewAt(position).Language.ID, shop.Shown{ID: id, Everywhere: true}}
			here := anywhere
			if Of(kind).scope == perCatalog {
				here.Shown = shop.Shown{ID: id, Catalog: w.store.Catalogs[position%len(w.store.Catalogs)].ID}
			}
			if shown[anywhere] || shown[here] {
				return w.emit(position, id, &part{err: cause})
			}
			return w.emit(position, id)
		})
	}}, nil
}
