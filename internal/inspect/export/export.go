// Package export builds documents from the database and writes them in the engine's bulk format. It needs no Kafka or engine.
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

// Exporter says which documents to export, and from which database.
type Exporter struct {
	Env     string
	DB      *sql.DB
	Builder *index.Builder
	Stores  []int64 // nil means every store
	Kinds   []event.Kind
}

// Write streams the documents to out. If a document cannot be built, Write logs it, continues, and returns an error at the end.
func (e Exporter) Write(ctx context.Context, out io.Writer) (err error) {
	e.DB, err = shop.ForReading(ctx, e.DB)
	if err != nil {
		return err
	}
	const bufferSize = 1 << 20 // fits hundreds of documents
	buffered, failed := bufio.NewWriterSize(out, bufferSize), 0
	for _, kind := range e.Kinds {
		write := func(d index.Document) error {
			if d.Err != nil {
				failed++
				slog.Error("a document cannot be built", "kind", kind, "id", d.ID, "error", d.Err)
			}
			if d.Body == nil {
				return nil
			}
			_, err := fmt.Fprintf(buffered, "{\"index\":{\"_index\":%q,\"_id\":%q}}\n%s\n", index.KeyOf(kind, d.Store).Alias(e.Env), d.ID, d.Body)
			return err
		}
		if err := e.Builder.EachBatch(ctx, e.DB, kind, e.Stores, func(batch *index.Batch) error { return batch.Each(write) }); err != nil {
			return err
		}
	}
	if err := buffered.Flush(); err != nil || failed == 0 {
		return err
	}
	return fmt.Errorf("%d documents could not be built, and are left out", failed)
}
