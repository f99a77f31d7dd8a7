package event

import "time"

// Basis says from which moment a change's latency is measured. PostgreSQL gives no commit time, so most bases are estimates.
type Basis string

const (
	// FromLastUpdate measures from the delta row's LASTUPDATE. That time is trusted only if it is not in the future, and is after
	// the last poll that left no changes waiting.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll measures from the last poll that left no changes waiting. The change came later, so the latency is an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan measures from the sweep's last scan that did not see the change, so the latency is an upper bound.
	FromLastScan Basis = "last-scan"
	// FromReport is when a trigger, a command or tidelta itself reported the change.
	FromReport Basis = "report"
	// FromCommit is the commit time in the source database's log. Only a mirror knows it.
	FromCommit Basis = "commit"
	// FromTaking measures from when the poller picked up the change. The wait before that is unknown, so the latency is a lower bound.
	FromTaking Basis = "claim"
)

// Journey records when a change passed each stage of the pipeline, by the database's clock. Only telemetry uses these times.
type Journey struct {
	// Kind, ID and Count are the original event's kind, first id and number of ids.
	Kind  Kind  `json:"kind"`
	ID    int64 `json:"id,string"`
	Count int   `json:"count"`

	Basis     Basis     `json:"basis"`
	Began     time.Time `json:"began"`
	Taking    time.Time `json:"claiming"`
	Published time.Time `json:"published"`
	// Forwarded is when a consumer published this event, having derived it from another event. It is zero in an original event.
	Forwarded time.Time `json:"forwarded,omitzero"`
}
