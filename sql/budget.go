package sql

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
)

// budget is how many bytes of rows a snapshot's queries may still return.
type budget struct{ left, limit int }

// Limit makes later queries fail with ErrTooLarge once their rows take about this many bytes in all. Zero lifts the
// limit. The snapshot stays usable after that error.
func (s *Snapshot) Limit(bytes int) {
	s.budget = nil
	if bytes > 0 {
		s.budget = &budget{bytes, bytes}
	}
}

// Metered applies the snapshot's limit to a query that runs directly on its Conn.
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
