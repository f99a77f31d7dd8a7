package consumer

import (
	"cmp"
	"sync"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	// BatchSize is the most ids in a batch: enough to share the queries, and few enough to end well within maxAge.
	BatchSize = 500
	// batchDocuments limits a batch in a shop where many stores, languages and catalogs multiply each id's documents.
	batchDocuments = 4000
	// firstBatchSize is small, since the number of documents for each id is not yet known.
	firstBatchSize = 50
)

type batchSizes struct {
	mu     sync.Mutex
	limits map[event.Kind]*sizeLimits
}

// sizeLimits are numbers of ids, or 0 while unknown.
type sizeLimits struct {
	byDocuments int // keeps a batch to batchDocuments
	byMemory    int // is learnt when a batch's rows exceed the memory limit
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

func (s *batchSizes) note(kind event.Kind, stores []transforms.Store) {
	documents := 0
	for _, store := range stores {
		documents += index.Views(kind, store)
	}
	s.update(kind, func(l *sizeLimits) { l.byDocuments = max(1, min(BatchSize, batchDocuments/max(documents, 1))) })
}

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
