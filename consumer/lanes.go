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
	linger   time.Duration // a round also ends when no record has come for this long, so a burst shares a round
	ahead    int           // how many records are fetched while a round is running
	workers  int           // how many batches of a round run at once
}

// A live round starts at once and stays small. The other lanes gather large rounds, which share one refresh and
// build a repeated id once, and run three batches so that reading, building and the engine's work overlap.
var paces = map[event.Lane]pace{
	event.Live:   {roundIDs: 500, ahead: 500, workers: 1},
	event.Bulk:   {roundIDs: 20_000, linger: 250 * time.Millisecond, ahead: 40, workers: 3},
	event.Replay: {roundIDs: 20_000, linger: 20 * time.Millisecond, ahead: 40, workers: 3},
}

const (
	// maxLinger ends a round that a steady stream of records would keep open.
	maxLinger = 2 * time.Second
	// largeLingerDivisor shortens the linger of a type with many ids. They seldom repeat, so waiting only delays a feed.
	largeLingerDivisor = 5
	// yieldDivisor shrinks batches and bulk rounds while live changes are coming, so that none competes with a long batch.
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

// roundSize shrinks the bulk lane's rounds along with its batches, so that a feed that yields still commits often.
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
