package sql

import (
	"context"
	"sync/atomic"
	"time"
)

// ShapeAge is how long a Shape is cached, and so how late a change to the shop's tables may be noticed.
const ShapeAge = 5 * time.Second

// Shape is the real names and types of the shop's tables, which may differ from those in our queries.
type Shape interface {
	// Fit rewrites SQL for the shop's real tables.
	Fit(text string) string
}

// ShapeReader reads a Shape. The queries that it runs are sent as they are written.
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

// Shaped returns a DB on the same pool, whose queries are fitted to the Shape that read returns.
func (db *DB) Shaped(read ShapeReader) *DB {
	copied := *db
	copied.shapes, copied.raw = &shapes{read: read}, false
	return &copied
}

// Raw returns a DB on the same pool that sends queries unchanged, as reading system columns requires.
func (db *DB) Raw() *DB {
	copied := *db
	copied.raw = true
	return &copied
}

// ReadShape reads the shape of a Shaped database anew. Later queries are fitted to it.
func (db *DB) ReadShape(ctx context.Context) (Shape, error) {
	asOf := time.Now()
	shape, err := db.shapes.read(ctx, db.Raw())
	if err == nil {
		db.shapes.last.Store(&datedShape{shape, asOf})
	}
	return shape, err
}

// shape takes no lock around its cache, so that no caller waits for another caller's hung query.
func (db *DB) shape(ctx context.Context) (Shape, error) {
	if db.raw {
		return asWritten{}, nil
	}
	if last := db.shapes.last.Load(); last != nil && time.Since(last.asOf) < ShapeAge {
		return last.Shape, nil
	}
	return db.ReadShape(ctx)
}

// fitted calls run with the shape, and drops the cached shape if a table or column turns out to be missing.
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
