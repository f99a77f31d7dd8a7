package consumer

import (
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
)

// pace has a lane's settings for trading latency against throughput.
type pace struct {
	roundIDs int           // a round of fetched events is full once it has this many ids
	linger   time.Duration // an unfilled round starts once no record has arrived for this long
	ahead    int           // how many Kafka records are prefetched while a round is being indexed
	workers  int           // batches that run at once
}

// The live lane starts a small round at once; more workers or overlapping rounds do not speed it up. The other lanes gather large
// rounds, so that many writes share one refresh, and run three batches at once, so that reading, building and sending overlap.
var paces = map[event.Lane]pace{
	event.Live:   {roundIDs: 500, ahead: 500, workers: 1},
	event.Bulk:   {roundIDs: 20_000, linger: 250 * time.Millisecond, ahead: 40, workers: 3},
	event.Replay: {roundIDs: 20_000, linger: 20 * time.Millisecond, ahead: 40, workers: 3},
}

const (
	// maxLinger limits how long a consumer gathers events for one round, so that a steady stream cannot delay the round.
	maxLinger = 2 * time.Second
	// largeLingerDivisor shortens pace.linger for index types of size index.Large. Their events seldom repeat an id, so a
	// longer wait would merge few duplicates.
	largeLingerDivisor = 5
	// yieldDivisor shrinks bulk batches while live changes are arriving, since full-size batches more than double the live p99
	// latency. A larger divisor would slow the bulk work for little gain.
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

// roundSize returns how many ids to index between two commits. It is smaller while the bulk lane yields to live changes.
func (g *group) roundSize() int {
	if g.topic.Lane == event.Bulk && g.traffic.busy() {
		return g.pace.roundIDs / yieldDivisor
	}
	return g.pace.roundIDs
}

// Workers is how many batches of a rebuild one instance runs at once.
func Workers() int { return paces[event.Replay].workers }

// RoundSize is how many ids a rebuild indexes between two commits of Kafka offsets.
func RoundSize() int { return paces[event.Replay].roundIDs }
