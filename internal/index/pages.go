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
	// pageSize caps the ids in one of EachBatch's database snapshots, so that none stays open for long.
	pageSize = 500
	// batchBytes limits the memory of a batch's rows. Building the documents takes a few times as much, and several batches run at once.
	batchBytes = 8 << 20
	// oneIDBytes is the larger limit for a batch with a single id, which cannot be split.
	oneIDBytes = 128 << 20
	// A batch that was halved grows back by 1/growthDivisor at a time. Growth is slow because an oversized batch wastes a read.
	growthDivisor = 16
)

// Regrown returns how many ids to try in the next batch. `size` is the number of ids in the last batch, which fitted in memory.
func Regrown(size int) int { return size + 1 + size/growthDivisor }

// EachBatch reads all ids of one kind in ascending batches, for the stores in `chosen` (all stores if it is empty).
// It reads each batch in its own database snapshot, and closes the snapshot before it calls `visit`.
// If a batch is too large or has an unreadable id, EachBatch retries with half as many ids. Later batches grow back slowly.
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
