package consumer

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errMovedOn = errors.New("a partition has gone to another instance")

// assignments gives each fetched record a context that ends when its partition is taken away.
//
// Kafka takes a member's commit for any partition, its own or not. A slow round would so move the
// group back behind the new owner, who does not commit again until another event comes.
type assignments struct {
	mu   sync.Mutex
	held map[int32]assignment
}

type assignment struct {
	lasts context.Context
	end   context.CancelFunc
}

// track returns the options with which a client's records know their assignment.
func (t *assignments) track() []kgo.Opt {
	return []kgo.Opt{kgo.WithHooks(t), kgo.OnPartitionsRevoked(t.end), kgo.OnPartitionsLost(t.end)}
}

// OnFetchRecordBuffered is a hook of the client.
func (t *assignments) OnFetchRecordBuffered(record *kgo.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	current, ok := t.held[record.Partition]
	if !ok {
		current.lasts, current.end = context.WithCancel(context.Background())
		t.held[record.Partition] = current
	}
	record.Context = current.lasts
}

func (t *assignments) end(_ context.Context, _ *kgo.Client, taken map[string][]int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, partitions := range taken {
		for _, partition := range partitions {
			if current, ok := t.held[partition]; ok {
				current.end()
				delete(t.held, partition)
			}
		}
	}
}

func movedOn(record *kgo.Record) bool { return record.Context != nil && record.Context.Err() != nil }

// commitOurs commits the records whose partitions we have held since they were fetched. Whoever has
// the others now reads them again.
func commitOurs(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ours := slices.DeleteFunc(slices.Clone(records), movedOn)
	// The client waits out a rebalance before it sends. After this second check, the request names a
	// generation in which the partitions were ours, and the broker refuses it in any other.
	ctx = kgo.PreCommitFnContext(ctx, func(*kmsg.OffsetCommitRequest) error {
		if slices.ContainsFunc(ours, movedOn) {
			return errMovedOn
		}
		return nil
	})
	return client.CommitRecords(ctx, ours...)
}
