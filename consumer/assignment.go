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

// assignments gives each fetched record a context that ends when its partition is taken away.
//
// Kafka accepts a commit even for a partition that the member has lost. A slow member could then move the offset back
// behind the new owner's, where it would stay until the next event.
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

// OnFetchRecordBuffered is the client's hook that gives each record its partition's context.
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

// commitOurs commits the records whose partitions this member has owned ever since the fetch.
func commitOurs(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ours := slices.DeleteFunc(slices.Clone(records), partitionLost)
	// The client may wait for a rebalance before it sends, so check the partitions again just before. If another
	// rebalance follows, the broker refuses the request for its outdated group generation.
	ctx = kgo.PreCommitFnContext(ctx, func(*kmsg.OffsetCommitRequest) error {
		if slices.ContainsFunc(ours, partitionLost) {
			return errPartitionLost
		}
		return nil
	})
	return client.CommitRecords(ctx, ours...)
}
