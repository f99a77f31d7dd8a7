package consumer

import (
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
)

// pace is how a lane trades delay for throughput.
type pace struct {
	roundIDs int           // a round ends when it has this many ids
	linger   time.Duration // a round also ends when no record has come for this long
	ahead    int           // records fetched during a round
	workers  int           // batches that run at once
}

// A live round starts at once and stays small. More workers, or overlapping rounds, make it no faster. The other lanes
// gather large rounds that share one refresh, and run three batches so that reading, building and sending overlap.
var paces = map[event.Lane]pace{
	event.Live:   {roundIDs: 500, ahead: 500, workers: 1},
	event.Bulk:   {roundIDs: 20_000, linger: 250 * time.Millisecond, ahead: 40, workers: 3},
	event.Replay: {roundIDs: 20_000, linger: 20 * time.Millisecond, ahead: 40, workers: 3},
}

const (
	// maxLinger ends a round that a steady stream of records would keep open.
	maxLinger = 2 * time.Second
	// largeLingerDivisor shortens the linger of a large index type, whose ids seldom repeat within a round.
	largeLingerDivisor = 5
	// yieldDivisor shrinks bulk batches while live changes are coming. Full batches more than double the live p99, and
	// smaller batches slow bulk work for little gain.
	yieldDivisor = 4
)

func paceOf(topic producer.Topic) pace {
	p := paces[topic.Lane]
	if t := index.Of(topic.Kind); t != nil && t.Size == index.Large {
		p.linger /= largeLingerDivisor
	}
	return p
}

func (g *group) batchSize(kind event.Kind) int {
	size := g.sizes.next(kind)
	if g.topic.Lane != event.Live && g.traffic.busy() {
		return max(size/yieldDivisor, 1)
	}
	return size
}

// roundSize shrinks bulk rounds along with their batches, so that a slowed feed still commits often.
func (g *group) roundSize() int {
	if g.topic.Lane == event.Bulk && g.traffic.busy() {
		return g.pace.roundIDs / yieldDivisor
	}
	return g.pace.roundIDs
}

// Workers is how many batches of a rebuild one instance runs at once.
func Workers() int { return paces[event.Replay].workers }

// RoundSize is how many ids of a rebuild are written between two commits.
func RoundSize() int { return paces[event.Replay].roundIDs }
