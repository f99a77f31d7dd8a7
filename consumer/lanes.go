package consumer

import (
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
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
	event.Bulk:   {roundIDs: 20_000, linger: 250 * time.Millisecond, ahead: 40, workers: 3},
	event.Replay: {roundIDs: 20_000, linger: 20 * time.Millisecond, ahead: 40, workers: 3},
}

// paceOf lingers only briefly for a type of many ids. Its ids seldom repeat, so lingering would only delay a feed.
func paceOf(topic producer.Topic) pace {
	p := paces[topic.Lane]
	if t := index.Of(topic.Kind); t != nil && t.Size == index.Large {
		p.linger /= 5
	}
	return p
}

// batchSize shrinks the batches of the other lanes to a quarter while live changes are coming, so that a live
// change never competes with one long batch.
func (g *group) batchSize(kind event.Kind) int {
	size := g.sizes.next(kind)
	if g.topic.Lane != event.Live && g.traffic.busy() {
		return max(size/4, 1)
	}
	return size
}

// roundSize shrinks the bulk lane's rounds with its batches, so that a feed which yields still commits often.
func (g *group) roundSize() int {
	if g.topic.Lane == event.Bulk && g.traffic.busy() {
		return g.pace.roundIDs / 4
	}
	return g.pace.roundIDs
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
