package consumer

import (
	"sync"
	"sync/atomic"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/retry"
)

// pace is how a lane trades delay for throughput.
type pace struct {
	roundIDs int           // a round takes records until it has this many ids
	linger   time.Duration // or until none has come for this long, so that a burst is coalesced
	ahead    int           // records that are fetched while a round is under way
	workers  int           // batches of a round that run at once
}

// maxLinger ends a round that a steady stream would keep open.
const maxLinger = 2 * time.Second

var paces = map[event.Lane]pace{
	event.Live:   {roundIDs: 500, ahead: 500, workers: 1},
	event.Bulk:   {roundIDs: 10_000, linger: 250 * time.Millisecond, ahead: 20, workers: 3},
	event.Replay: {roundIDs: 20_000, linger: 20 * time.Millisecond, ahead: 40, workers: 3},
}

// Workers is how many batches of a rebuild one instance runs at once.
func Workers() int { return paces[event.Replay].workers }

// RoundSize is how many ids of a rebuild are replayed between two commits.
func RoundSize() int { return paces[event.Replay].roundIDs }

const (
	// busyFor is how long after a live round the other lanes keep to one batch at a time.
	busyFor = time.Second
	// yieldFor is the longest that a batch of another lane waits for live rounds to end.
	yieldFor = 50 * time.Millisecond
)

// traffic makes the other lanes yield to the live one, while always leaving them a share.
type traffic struct {
	liveRounds atomic.Int32
	liveUntil  atomic.Int64 // Unix nanoseconds
	singleFile sync.Mutex
}

// enterLive marks a live round as under way until leave is called.
func (t *traffic) enterLive() (leave func()) {
	t.liveRounds.Add(1)
	t.liveUntil.Store(time.Now().Add(busyFor).UnixNano())
	return func() { t.liveRounds.Add(-1) }
}

// busy reports whether live changes are coming.
func (t *traffic) busy() bool { return time.Now().UnixNano() <= t.liveUntil.Load() }

// yield waits for the turn of a batch that is not live, which lasts until done is called.
func (g *group) yield() (done func()) {
	t := &g.traffic
	if g.topic.Lane == event.Live || !t.busy() {
		return func() {}
	}
	t.singleFile.Lock()
	giveUp := time.Now().Add(yieldFor)
	_ = retry.Poll(g.stop, 2*time.Millisecond, func() (bool, error) { // a stop only ends the wait sooner
		return t.liveRounds.Load() == 0 || time.Now().After(giveUp), nil
	})
	return t.singleFile.Unlock
}
