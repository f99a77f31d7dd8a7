package sql

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// A budget counts how many more bytes of rows the queries in a database snapshot may return.
type budget struct{ left, limit int }

// Limit caps the total bytes of the rows that later queries return. Beyond about that size, a query fails with ErrTooLarge,
// but the snapshot stays usable. A limit of zero means no limit.
func (s *Snapshot) Limit(bytes int) {
	s.budget = nil
	if bytes > 0 {
		s.budget = &budget{bytes, bytes}
	}
}

// Metered wraps a row scanner so that its rows count against the snapshot's Limit. Use it for a query that runs directly on
// the snapshot's Conn.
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
