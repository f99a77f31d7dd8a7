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

// The assignments type gives each fetched record a context that ends when this consumer loses the record's partition.
//
// This is needed because Kafka accepts a commit even for a lost partition. A slow consumer could then overwrite the new
// owner's offset with an older one, which would stay until the next event arrived.
type assignments struct {
	mu          sync.Mutex
	byPartition map[int32]assignment
}

type assignment struct {
	lasts context.Context
	end   context.CancelFunc
}

func (t *assignments) options() []kgo.Opt {
	return []kgo.Opt{kgo.WithHooks(t), kgo.OnPartitionsRevoked(t.end), kgo.OnPartitionsLost(t.end)}
}

// OnFetchRecordBuffered is a kgo hook. It gives each record a context that ends when the record's partition is lost.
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

// commitOurs commits the records' offsets. It skips a record if this consumer has lost its partition at any time since
// fetching it.
func commitOurs(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ours := slices.DeleteFunc(slices.Clone(records), partitionLost)
	// The client may wait for a rebalance to end before it sends the commit, so check the partitions again just before
	// sending. A rebalance after this check is harmless: the broker then rejects the commit, because its group generation is
	// outdated.
	ctx = kgo.PreCommitFnContext(ctx, func(*kmsg.OffsetCommitRequest) error {
		if slices.ContainsFunc(ours, partitionLost) {
			return errPartitionLost
		}
		return nil
	})
	return client.CommitRecords(ctx, ours...)
}
