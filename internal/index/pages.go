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
	// pageSize is the most ids that EachBatch reads under one snapshot, which keeps each snapshot short.
	pageSize = 500
	// batchBytes bounds a batch's rows. Several batches are in memory at once, and building one takes a few times this size.
	batchBytes = 8 << 20
	// oneIDBytes bounds the rows of a single id. It is larger, because such a batch cannot be split.
	oneIDBytes = 128 << 20
	// growthDivisor makes a halved batch grow back slowly, since reading a batch that proves too large wastes time.
	growthDivisor = 16
)

// rowBytes limits the size of a batch's rows. Past the limit, Read fails with sql.ErrTooLarge.
func rowBytes(ids []int64) int {
	if len(ids) == 1 {
		return oneIDBytes
	}
	return batchBytes
}

// Regrown is the batch size to try after a batch that fitted in memory.
func Regrown(size int) int { return size + 1 + size/growthDivisor }

// EachBatch reads every id of a kind, in order, for the chosen stores or else for all. A batch that is too large, or has an
// unreadable id, is halved, and the following batches stay small too. No snapshot is open during visit.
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
