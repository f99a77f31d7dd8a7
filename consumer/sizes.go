package consumer

import (
	"sync"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/transforms"
)

// batchSizes chooses how many ids a batch has, from what the last ones of its kind were like.
type batchSizes struct {
	mu    sync.Mutex
	views map[event.Kind]int // how many documents an id made
	fits  map[event.Kind]int // how many ids' rows are thought to fit in memory, once some have not
}

func (s *batchSizes) note(kind event.Kind, stores []transforms.Store) {
	views := 0
	for _, store := range stores {
		views += index.Views(kind, store)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.views == nil {
		s.views = map[event.Kind]int{}
	}
	s.views[kind] = max(views, 1)
}

// noteTooLarge keeps later batches from reading as much only to be halved too.
func (s *batchSizes) noteTooLarge(kind event.Kind, ids int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fits == nil {
		s.fits = map[event.Kind]int{}
	}
	s.fits[kind] = max(1, ids/2)
}

func (s *batchSizes) next(kind event.Kind) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := BatchSize / 10
	if views, known := s.views[kind]; known {
		size = max(1, min(BatchSize, batchDocuments/views))
	}
	if fits, known := s.fits[kind]; known && fits < size {
		size, s.fits[kind] = fits, index.Regrown(fits)
	}
	return size
}
