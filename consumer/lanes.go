package consumer

import (
	"time"

	"tidelta/internal/event"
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

// yield waits for the turn of a batch, which lasts until done is called. A live one has it at once.
func (g *group) yield() (done func()) {
	if g.topic.Lane == event.Live {
		return func() {}
	}
	return g.traffic.enterOther(g.stop)
}
