package event

import "time"

// Basis says from which moment a change's latency is measured. PostgreSQL gives no commit time, so most bases are estimates.
type Basis string

const (
	// FromLastUpdate is the delta row's LASTUPDATE. It is used only if it is after the last complete poll, and not in the future.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll is the last complete poll before the change, so the latency is an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan is the sweep's last scan before the change, so the latency is an upper bound.
	FromLastScan Basis = "last-scan"
	// FromReport is when a trigger, a command or tidelta itself reported the change.
	FromReport Basis = "report"
	// FromCommit is the commit time in the source database's log. Only a mirror knows it.
	FromCommit Basis = "commit"
	// FromTaking is when the poller took the change, after an unknown wait.
	FromTaking Basis = "claim"
)

// Journey has the times at which a change passed each stage, by the database's clock. They serve only telemetry.
type Journey struct {
	// Kind, ID and Count are the original event's kind, first id and number of ids.
	Kind  Kind  `json:"kind"`
	ID    int64 `json:"id,string"`
	Count int   `json:"count"`

	Basis     Basis     `json:"basis"`
	Began     time.Time `json:"began"`
	Taking    time.Time `json:"claiming"`
	Published time.Time `json:"published"`
	// Forwarded is set only in an event that a consumer derived from another. It is when the consumer published it.
	Forwarded time.Time `json:"forwarded,omitzero"`
}
