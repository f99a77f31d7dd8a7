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

// IsRecordFault reports whether some of a batch's ids are at fault, so that it would fail again
// while the others alone would succeed.
func IsRecordFault(err error) bool { return sql.IsDataError(err) || errors.Is(err, errPanic) }

// Contain, when deferred, turns a panic into a record's fault. Otherwise the record would kill each
// instance that its event moves to.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("a record caused a panic", "panic", cause, "stack", string(debug.Stack()))
		*err = fmt.Errorf("%w: %v", errPanic, cause)
	}
}

// ReadWithdrawn stands in for the Read of ids whose documents cannot be built. It reads only keys and
// flags. An _id that those say is gone or hidden is yielded as absent, and any other with cause as its Err.
// Of a type that fails closed, every _id is yielded as absent.
func (b *Builder) ReadWithdrawn(ctx context.Context, snap *sql.Snapshot, kind event.Kind, stores []transforms.Store, ids []int64, cause error) (*Batch, error) {
	if Of(kind).failsClosed {
		return withoutDocuments(kind, stores, ids), nil
	}
	type place struct {
		store, language int64
		shop.Shown
	}
	shown := map[place]bool{}
	for i := range stores {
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
	return &Batch{scope: Of(kind).scope, stores: stores, write: func(w *writer) error {
		for _, id := range ids {
			if Of(kind).scope == storeItself && id != w.store.ID {
				continue
			}
			for position := range w.prefixes {
				perView := len(w.prefixes) / len(w.views)
				anywhere := place{w.store.ID, w.views[position/perView].Language.ID, shop.Shown{ID: id, Everywhere: true}}
				here := anywhere
				if Of(kind).scope == perCatalog {
					here.Shown = shop.Shown{ID: id, Catalog: w.store.Catalogs[position%perView].ID}
				}
				var parts []*part
				if shown[anywhere] || shown[here] {
					parts = append(parts, &part{err: cause})
				}
				if err := w.emit(position, id, parts...); err != nil {
					return err
				}
			}
		}
		return nil
	}}, nil
}
