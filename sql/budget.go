package sql

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// budget is how many bytes of rows a snapshot's queries may still return.
type budget struct{ left, whole int }

// Limit makes the snapshot's queries fail with ErrTooLarge once the rows that they return from now on
// take more than about so many bytes of memory. Zero lifts the limit. The snapshot outlives that error.
func (s *Snapshot) Limit(bytes int) {
	if s.budget = nil; bytes > 0 {
		s.budget = &budget{bytes, bytes}
	}
}

// Metered holds the rows of a query on the snapshot's Conn to its limit too.
func Metered[T any](s *Snapshot, scan pgx.RowToFunc[T]) pgx.RowToFunc[T] {
	return metered(s.budget, scan)
}

// metered charges each row to a budget, which may be nil, before it is scanned.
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
			return none, fmt.Errorf("%w: the rows take more than %d MB", ErrTooLarge, b.whole>>20)
		}
		return scan(row)
	}
}
