package sql

import (
	"context"
	"sync/atomic"
	"time"
)

// ShapeAge is how long a Shape is used before it is read from the database's catalog again.
const ShapeAge = 5 * time.Second

// Shape is how the database has its tables, which may not be how our queries name and type them.
type Shape interface {
	// Fit rewrites a statement or a script so that it sees the tables as they are declared.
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

// asWritten is the shape of a database whose queries are left alone.
type asWritten struct{}

func (asWritten) Fit(text string) string { return text }

// Shaped returns the same database, whose queries are fitted to what read finds.
func (db *DB) Shaped(read ShapeReader) *DB {
	copied := *db
	copied.shapes, copied.raw = &shapes{read: read}, false
	return &copied
}

// Raw returns the same database for queries that need the real tables, with their system columns.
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

// shape takes no lock: two callers may both read, but neither waits for the other's hung call.
func (db *DB) shape(ctx context.Context) (Shape, error) {
	if db.raw {
		return asWritten{}, nil
	}
	if last := db.shapes.last.Load(); last != nil && time.Since(last.asOf) < ShapeAge {
		return last.Shape, nil
	}
	return db.ReadShape(ctx)
}

// fitted calls do with the shape. If do finds a table changed, the next call reads the shape again.
func (db *DB) fitted(ctx context.Context, do func(Shape) error) error {
	shape, err := db.shape(ctx)
	if err == nil {
		err = do(shape)
	}
	if !db.raw && IsQueryError(err) {
		db.shapes.last.Store(nil)
	}
	return err
}
