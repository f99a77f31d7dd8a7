package consumer

import (
	"cmp"
	"context"
	"sync"
	"time"

	"tidelta/internal/retry"
)

const (
	// busyFor is how long after the end of a live round more are expected.
	busyFor = time.Second
	// yieldFor is the longest that a batch of another lane waits for live rounds to end.
	yieldFor = 50 * time.Millisecond
	// usualRound stands in for the time of an undisturbed live round until one has been measured.
	usualRound = 50 * time.Millisecond
	// A live round that takes over twice its undisturbed time raises the strain, and any other lowers it. It
	// settles where about one round in six is that slow.
	strainUp, strainDown = 0.1, 0.02
	// noStrain is reached when the servers have room for both, and the other lanes then stop yielding.
	noStrain = -0.5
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
	strain                float64       // from noStrain to 1. Above 0, it is the rest after a batch as a share of its time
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
		switch {
		case alone:
			t.undisturbed = usual + (min(took, 2*usual)-usual)/10 // an outage must not become the norm
			t.strain = max(t.strain-strainDown, 0)                // so each load begins by yielding
		case took > 2*usual:
			t.strain = min(t.strain+strainUp, 1)
		default:
			t.strain = max(t.strain-strainDown, noStrain)
		}
	}
}

// busy reports whether live changes are coming. A round that is slow counts for as long as it lasts.
func (t *traffic) busy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.liveRounds > 0 || time.Since(t.liveEnded) < busyFor
}

// yielding reports whether live changes are coming, and have not been seen to keep their speed beside other work.
func (t *traffic) yielding() bool {
	t.mu.Lock()
	strained := t.strain > noStrain
	t.mu.Unlock()
	return strained && t.busy()
}

// enterOther waits for the turn of a batch that is not live, which lasts until leave is called.
func (t *traffic) enterOther(stop context.Context) (leave func()) {
	inFile := t.yielding()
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
		t.restEnds = t.batchEnded.Add(min(time.Duration(t.strain*float64(t.batchEnded.Sub(began))), longestRest))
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
