package consumer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errPartitionLost = errors.New("a partition has gone to another instance")

// The assignments type tracks the partitions that this consumer owns. Kafka accepts a commit even for a lost partition. A slow
// consumer could thus overwrite the new owner's offset with an older one, and only the next event would correct it.
type assignments struct {
	mu          sync.Mutex
	byPartition map[int32]assignment
}

type assignment struct {
	lasts context.Context
	end   context.CancelFunc
}

// OnFetchRecordBuffered is a kgo hook. It gives each record a context that ends when its partition is lost.
func (t *assignments) OnFetchRecordBuffered(record *kgo.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current, ok := t.byPartition[record.Partition]
	if !ok {
		current.lasts, current.end = context.WithCancel(context.Background())
		t.byPartition[record.Partition] = current
	}
	record.Context = current.lasts
}

func (t *assignments) end(_ context.Context, _ *kgo.Client, taken map[string][]int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, partitions := range taken {
		for _, partition := range partitions {
			if current, ok := t.byPartition[partition]; ok {
				current.end()
				delete(t.byPartition, partition)
			}
		}
	}
}

func partitionLost(record *kgo.Record) bool {
	return record.Context != nil && record.Context.Err() != nil
}

// commitOurs commits the records' offsets. It skips a record whose partition was lost at any time since the fetch.
func commitOurs(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ours := slices.DeleteFunc(slices.Clone(records), partitionLost)
	// The client may wait for a rebalance to end before it sends the commit, so check the partitions again just before sending.
	// After a later rebalance, the broker itself rejects the commit as outdated.
	ctx = kgo.PreCommitFnContext(ctx, func(*kmsg.OffsetCommitRequest) error {
		if slices.ContainsFunc(ours, partitionLost) {
			return errPartitionLost
		}
		return nil
	})
	return client.CommitRecords(ctx, ours...)
}
