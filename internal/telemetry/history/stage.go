package history

import "tidelta/internal/event"

// Stage is one step on the way from a commit to a searchable document.
type Stage string

const (
	Delta     Stage = "delta"
	Take      Stage = "claim"
	Publish   Stage = "publish"
	Widen     Stage = "widen"
	Kafka     Stage = "kafka"
	Turn      Stage = "turn"
	Retry     Stage = "retry"
	Read      Stage = "read"
	Transform Stage = "transform"
	Bulk      Stage = "bulk"
	Round     Stage = "round"
	Refresh   Stage = "refresh"
)

// Stages lists the stages in order. The rows stored in the history table depend on this order.
var Stages = []Stage{Delta, Take, Publish, Widen, Kafka, Turn, Retry, Read, Transform, Bulk, Round, Refresh}

func (s Stage) about(basis event.Basis) string {
	if s == Delta && basis == event.FromCommit {
		return "getting through the source's log, the connector and the mirror"
	}
	if s == Delta && basis == event.FromLastScan {
		return "getting from the scan before to the find, with the commit somewhere between"
	}
	return stageWords[s]
}

var stageWords = map[Stage]string{
	Delta:     "waiting in the delta table or the outbox",
	Take:      "taking it from there",
	Publish:   "turning it into events",
	Widen:     "getting from the reported change to this dependent",
	Kafka:     "waiting in Kafka",
	Turn:      "waiting for earlier batches, or for a pause to end",
	Retry:     "attempts that failed",
	Read:      "reading rows from the database",
	Transform: "building documents",
	Bulk:      "writing to the engine",
	Round:     "waiting for the other batches of its round",
	Refresh:   "refreshing the index",
}
