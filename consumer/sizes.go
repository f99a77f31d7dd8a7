package consumer

import (
	"cmp"
	"sync"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/transforms"
)

const (
	// BatchSize is the maximum number of ids in a batch. It is large enough to spread the cost of the queries,
	// and small enough that a batch finishes well within its time limit, maxAge.
	BatchSize = 500
	// batchDocuments limits the documents in a batch. With many stores, languages and catalogs, one id has many documents.
	batchDocuments = 4000
	// firstBatchSize is the number of ids in the first batch. It is small, since the number of documents per id is not known yet.
	firstBatchSize = 50
)

type batchSizes struct {
	mu     sync.Mutex
	limits map[event.Kind]*sizeLimits
}

// A limit of 0 in sizeLimits means that the limit is not known yet.
type sizeLimits struct {
	byDocuments int // the most ids whose documents fit within batchDocuments
	byMemory    int // a reduced batch size, set after a batch's rows have exceeded the memory limit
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
