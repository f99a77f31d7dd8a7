// Package export writes documents as the body of a bulk request, from the database alone.
package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

// pageSize is how many ids are read under one snapshot. None is open while a slow reader is written to.
const pageSize = 500

// Exporter chooses the documents.
type Exporter struct {
	Env     string
	DB      *sql.DB
	Builder *index.Builder
	Stores  []int64 // nil: all
	Kinds   []event.Kind
}

// Write holds one page of ids in memory. It logs a document that cannot be built, goes on, and
// fails at the end.
func (e Exporter) Write(ctx context.Context, out io.Writer) (err error) {
	if e.DB, err = shop.ForReading(ctx, e.DB); err != nil {
		return err
	}
	buffered, failed := bufio.NewWriterSize(out, 1<<20), 0
	for _, kind := range e.Kinds {
		err := e.each(ctx, kind, func(d index.Document) error {
			if d.Err != nil {
				failed++
				slog.Error("a document cannot be built", "kind", kind, "id", d.ID, "error", d.Err)
			}
			if d.Body == nil {
				return nil
			}
			_, err := fmt.Fprintf(buffered, "{\"index\":{\"_index\":%q,\"_id\":%q}}\n%s\n", index.KeyOf(kind, d.Store).Alias(e.Env), d.ID, d.Body)
			return err
		})
		if err != nil {
			return err
		}
	}
	if err := buffered.Flush(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d documents could not be built, and are left out", failed)
}

func (e Exporter) each(ctx context.Context, kind event.Kind, yield func(index.Document) error) error {
	for after := int64(math.MinInt64); ; {
		var ids []int64
		var batch *index.Batch
		err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
			stores, err := e.stores(ctx, snap)
			if err != nil {
				return err
			}
			if ids, err = shop.SourceIDs(ctx, snap, kind, after, pageSize); err != nil || len(ids) == 0 {
				return err
			}
			batch, err = e.Builder.Read(ctx, snap, kind, stores, ids)
			return err
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := batch.Each(yield); err != nil {
			return err
		}
		after = ids[len(ids)-1]
	}
}

func (e Exporter) stores(ctx context.Context, snap *sql.Snapshot) ([]transforms.Store, error) {
	stores, err := e.Builder.Stores(ctx, snap)
	if err != nil {
		return nil, err
	}
	return index.Choose(stores, e.Stores)
}
