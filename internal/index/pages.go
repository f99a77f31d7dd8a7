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
	// pageSize is the most ids that EachBatch reads under one snapshot.
	pageSize = 500
	// batchBytes bounds the rows of a batch. Several are held at once, and each takes a few times that to build.
	batchBytes = 8 << 20
	// oneIDBytes bounds those of an id that is read alone, since that batch cannot be halved.
	oneIDBytes = 128 << 20
)

// rowBytes is the most that the rows of some ids may take. Past it, Read fails with sql.ErrTooLarge.
func rowBytes(ids []int64) int {
	if len(ids) == 1 {
		return oneIDBytes
	}
	return batchBytes
}

// Regrown is the batch size to try after a batch that fitted in memory. It grows slowly,
// since a batch that is too large is read in vain.
func Regrown(size int) int { return size + 1 + size/16 }

// EachBatch reads all the ids of a kind, in order, for some stores or for all if none is chosen. Batches
// shrink to fit in memory, and around an id that cannot be read. No snapshot is open during visit.
func (b *Builder) EachBatch(ctx context.Context, db *sql.DB, kind event.Kind, chosen []int64, visit func(*Batch) error) error {
	for after, size := int64(math.MinInt64), pageSize; ; {
		var stores []transforms.Store
		var ids []int64
		var batch *Batch
		err := db.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
			if stores, err = b.Stores(ctx, snap); err != nil {
				return err
			}
			if stores, err = Choose(stores, chosen); err != nil {
				return err
			}
			if ids, err = shop.SourceIDs(ctx, snap, kind, after, size); err == nil && len(ids) > 0 {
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
