// Package export writes documents as the body of a bulk request, from the database alone.
package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/sql"
	"tidelta/sql/shop"
)

// Exporter chooses the documents.
type Exporter struct {
	Env     string
	DB      *sql.DB
	Builder *index.Builder
	Stores  []int64 // nil: all
	Kinds   []event.Kind
}

// Write holds one batch in memory. It logs a document that cannot be built, goes on, and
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
	return e.Builder.EachBatch(ctx, e.DB, kind, e.Stores, func(batch *index.Batch) error { return batch.Each(yield) })
}
