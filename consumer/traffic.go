package consumer

import (
	"cmp"
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// busyFor is how long after the end of a live round the other lanes keep to one batch at a time.
	busyFor = time.Second
	// yieldFor is the longest that a batch of another lane waits for live rounds to end.
	yieldFor = 50 * time.Millisecond
	// usualRound stands in for the time of an undisturbed live round until one has been measured.
	usualRound = 50 * time.Millisecond
	// A live round that takes over twice its undisturbed time lengthens the rest between other batches, and any
	// other shortens it. The rest settles where about one round in six is that slow.
	restUp, restDown = 0.1, 0.02
	// longestRest bounds the rest after a batch that was slow for reasons of its own.
	longestRest = time.Second
)

// traffic makes the other lanes yield to the live one, while always leaving them a share.
type traffic struct {
	singleFile sync.Mutex

	mu                    sync.Mutex
	liveRounds, batches   int // under way; batches are those of the other lanes
	liveEnded, batchEnded time.Time
	undisturbed           time.Duration // a moving average of the live rounds that ran alone
	rest                  float64       // after a batch, as a share of its time: from 0 to 1
	restEnds              time.Time
}

// enterLive marks a live round as under way until leave is called.
func (t *traffic) enterLive() (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.liveRounds++
	began := time.Now()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.liveRounds--
		t.liveEnded = time.Now()
		took, usual := t.liveEnded.Sub(began), cmp.Or(t.undisturbed, usualRound)
		alone := t.batches == 0 && t.batchEnded.Before(began)
		if alone {
			t.undisturbed = usual + (min(took, 2*usual)-usual)/10 // an outage must not become the norm
		}
		if !alone && took > 2*usual {
			t.rest = min(t.rest+restUp, 1)
		} else {
			t.rest = max(t.rest-restDown, 0)
		}
	}
}

// busy reports whether live changes are coming. A round that is slow counts for as long as it lasts.
func (t *traffic) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.liveRounds > 0 || time.Since(t.liveEnded) < busyFor
}

// enterOther waits for the turn of a batch that is not live, which lasts until leave is called.
func (t *traffic) enterOther(stop context.Context) (leave func()) {
	inFile := t.busy()
	if inFile {
		t.singleFile.Lock()
		t.giveWay(stop)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batches++
	began := time.Now()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.batches--
		t.batchEnded = time.Now()
		t.restEnds = t.batchEnded.Add(min(time.Duration(t.rest*float64(t.batchEnded.Sub(began))), longestRest))
		if inFile {
			t.singleFile.Unlock()
		}
	}
}

func (t *traffic) giveWay(stop context.Context) {
	giveUp := time.Now().Add(yieldFor)
	_ = retry.Poll(stop, 2*time.Millisecond, func() (bool, error) { // a stop only ends the wait sooner
		t.mu.Lock()
		defer t.mu.Unlock()
		now := time.Now()
		return !now.Before(t.restEnds) && (t.liveRounds == 0 || now.After(giveUp)), nil
	})
}
