package consumer

import (
	"cmp"
	"sync"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	// BatchSize is the most ids under one ticket: enough to share the queries, and few enough to end well within maxAge.
	BatchSize = 500
	// batchDocuments is the most documents of a batch, for shops in which stores, languages and catalogs multiply each id.
	batchDocuments = 4000
	// firstBatchSize is cautious, since the first batch of a kind does not yet know how many documents an id has.
	firstBatchSize = 50
)

// batchSizes chooses how many ids a batch has, from the earlier batches of its kind.
type batchSizes struct {
	mu     sync.Mutex
	limits map[event.Kind]*sizeLimits
}

// sizeLimits are numbers of ids. Each is 0 until it is known.
type sizeLimits struct {
	byDocuments int // keeps a batch to batchDocuments
	byMemory    int // keeps a batch's rows in memory, once a batch has been too large
}

func (s *batchSizes) update(kind event.Kind, edit func(*sizeLimits)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limits == nil {
		s.limits = map[event.Kind]*sizeLimits{}
	}
	s.limits[kind] = cmp.Or(s.limits[kind], new(sizeLimits))
	edit(s.limits[kind])
}

// note learns how many documents an id has in these stores.
func (s *batchSizes) note(kind event.Kind, stores []transforms.Store) {
	documents := 0
	for _, store := range stores {
		documents += index.Views(kind, store)
	}
	s.update(kind, func(l *sizeLimits) { l.byDocuments = max(1, min(BatchSize, batchDocuments/max(documents, 1))) })
}

// noteTooLarge keeps later batches from reading as many ids, only to be halved as well.
func (s *batchSizes) noteTooLarge(kind event.Kind, ids int) {
	s.update(kind, func(l *sizeLimits) { l.byMemory = max(1, ids/2) })
}

func (s *batchSizes) next(kind event.Kind) (size int) {
	s.update(kind, func(l *sizeLimits) {
		size = cmp.Or(l.byDocuments, firstBatchSize)
		if l.byMemory > 0 && l.byMemory < size {
			size = l.byMemory
			l.byMemory = index.Regrown(size)
		}
	})
	return size
}
