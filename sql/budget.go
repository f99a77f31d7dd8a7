package sql

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// A budget counts how many more bytes of rows a snapshot's queries may return.
type budget struct{ left, limit int }

// Limit caps the total bytes of rows that later queries return; 0 means no limit. Once the total passes roughly that size, queries
// fail with ErrTooLarge, but the snapshot stays usable.
func (s *Snapshot) Limit(bytes int) {
	s.budget = nil
	if bytes > 0 {
		s.budget = &budget{bytes, bytes}
	}
}

// Metered makes a row scanner count its rows against the snapshot's Limit. Use it for a query on the snapshot's Conn.
func Metered[T any](s *Snapshot, scan pgx.RowToFunc[T]) pgx.RowToFunc[T] {
	return metered(s.budget, scan)
}

func metered[T any](b *budget, scan pgx.RowToFunc[T]) pgx.RowToFunc[T] {
	if b == nil {
		return scan
	}
	size := int(reflect.TypeFor[T]().Size())
	return func(row pgx.CollectableRow) (none T, _ error) {
		b.left -= size
		for _, value := range row.RawValues() {
			b.left -= len(value)
		}
		if b.left < 0 {
			return none, fmt.Errorf("%w: the rows take more than %d MB", ErrTooLarge, b.limit>>20)
		}
		return scan(row)
	}
}
