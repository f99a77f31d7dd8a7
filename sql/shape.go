package sql

import (
	"context"
	"sync/atomic"
	"time"
)

// ShapeAge is how long a Shape is cached. tidelta may take this long to notice an altered table.
const ShapeAge = 5 * time.Second

// Shape describes the real names and types of the shop's tables and columns.
type Shape interface {
	// Fit rewrites SQL for the shop's real tables.
	Fit(text string) string
}

// ShapeReader reads a Shape, through a DB that does not rewrite queries.
type ShapeReader func(context.Context, *DB) (Shape, error)

type shapes struct {
	read ShapeReader
	last atomic.Pointer[datedShape]
}

type datedShape struct {
	Shape
	asOf time.Time
}

type asWritten struct{}

func (asWritten) Fit(text string) string { return text }

// Shaped returns a DB that shares db's connections, but rewrites each query for the Shape that read returns.
func (db *DB) Shaped(read ShapeReader) *DB {
	copied := *db
	copied.shapes, copied.raw = &shapes{read: read}, false
	return &copied
}

// Raw returns a DB that shares db's connections, but does not rewrite queries. Use it to read system columns.
func (db *DB) Raw() *DB {
	copied := *db
	copied.raw = true
	return &copied
}

// ReadShape reads the Shape again and caches it for later queries. db must come from Shaped.
func (db *DB) ReadShape(ctx context.Context) (Shape, error) {
	asOf := time.Now()
	shape, err := db.shapes.read(ctx, db.Raw())
	if err == nil {
		db.shapes.last.Store(&datedShape{shape, asOf})
	}
	return shape, err
}

// The shape method returns the cached Shape, or reads a new one if the cache is too old. It takes no lock, so a read that
// hangs does not block other callers.
func (db *DB) shape(ctx context.Context) (Shape, error) {
	if db.raw {
		return asWritten{}, nil
	}
	if last := db.shapes.last.Load(); last != nil && time.Since(last.asOf) < ShapeAge {
		return last.Shape, nil
	}
	return db.ReadShape(ctx)
}

// fitted calls run with the current Shape. If a table or column turns out to be missing, it drops the cached Shape.
func (db *DB) fitted(ctx context.Context, run func(Shape) error) error {
	shape, err := db.shape(ctx)
	if err == nil {
		err = run(shape)
	}
	if !db.raw && IsQueryError(err) {
		db.shapes.last.Store(nil)
	}
	return err
}
