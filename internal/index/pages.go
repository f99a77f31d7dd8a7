package index

import (
	"context"
	"math"

	"tidelta/internal/event"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/transforms"
)

const (
	// pageSize is the most ids that EachBatch reads in one database snapshot, so that no snapshot stays open for long.
	pageSize = 500
	// batchBytes limits the bytes of database rows that one batch reads. Several batches are in memory at once, and building
	// a batch's documents takes a few times this much memory.
	batchBytes = 8 << 20
	// oneIDBytes replaces batchBytes for a batch with a single id. It is larger, because such a batch cannot be split.
	oneIDBytes = 128 << 20
	// growthDivisor makes a halved batch grow back by about 1/16 at a time, because reading a batch that is too large wastes time.
	growthDivisor = 16
)

// rowBytes returns the most bytes of database rows that a batch of these ids may read. Beyond that, Read fails with
// sql.ErrTooLarge.
func rowBytes(ids []int64) int {
	if len(ids) == 1 {
		return oneIDBytes
	}
	return batchBytes
}

// Regrown returns the number of ids to try in the next batch, after a batch of size ids fitted in memory.
func Regrown(size int) int { return size + 1 + size/growthDivisor }

// EachBatch reads all ids of an index type in order, and calls visit for each batch, with no database snapshot open.
// It reads for the chosen stores, or for all stores if none is chosen. If a batch is too large or has an unreadable id,
// EachBatch retries with half as many ids, and lets the batches grow back slowly.
func (b *Builder) EachBatch(ctx context.Context, db *sql.DB, kind event.Kind, chosen []int64, visit func(*Batch) error) error {
	for after, size := int64(math.MinInt64), pageSize; ; {
		var stores []transforms.Store
		var ids []int64
		var batch *Batch
		err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
			indexed, err := b.Stores(ctx, snap)
			if err != nil {
				return err
			}
			stores, err = Choose(indexed, chosen)
			if err != nil {
				return err
			}
			ids, err = shop.SourceIDs(ctx, snap, kind, after, size)
			if err == nil && len(ids) > 0 {
				batch, err = b.Read(ctx, snap, kind, stores, ids)
			}
			return err
		})
		switch {
		case len(ids) > 1 && IsRecordFault(err):
			size = len(ids) / 2
			continue
		case len(ids) == 1 && IsRecordFault(err):
			batch = Unreadable(kind, stores, ids[0], err)
		case err != nil || len(ids) == 0:
			return err
		}
		if err := visit(batch); err != nil {
			return err
		}
		after, size = ids[len(ids)-1], min(pageSize, Regrown(size))
	}
}
