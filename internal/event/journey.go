package event

import "time"

// Basis is the moment from which a change's latency is counted, since PostgreSQL does not give the time of a commit.
type Basis string

const (
	// FromLastUpdate is the delta row's LASTUPDATE. It is used only if it lies between the last complete poll and the taking
	// of the row, as the commit does.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll is the last poll that left no row behind. The commit came later, so the latency is an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan is the sweep's last scan that did not see the change, so the latency is an upper bound.
	FromLastScan Basis = "last-scan"
	// FromReport is when a trigger, a command or tidelta itself reported the change.
	FromReport Basis = "report"
	// FromCommit is the time of the commit, from the log of a mirror's source.
	FromCommit Basis = "commit"
	// FromTaking is when the poller took the report. How long the report had waited is unknown.
	FromTaking Basis = "claim"
)

// Journey has the times at which a change passed each stage, by the database's clock. No document depends on them.
type Journey struct {
	// Kind, ID and Count describe the first event of the chain: its kind, its first id and its number of ids.
	Kind  Kind  `json:"kind"`
	ID    int64 `json:"id,string"`
	Count int   `json:"count"`

	Basis     Basis     `json:"basis"`
	Began     time.Time `json:"began"`
	Taking    time.Time `json:"claiming"`
	Published time.Time `json:"published"`
	// Forwarded is when this event was published, if it is a follow-up.
	Forwarded time.Time `json:"forwarded,omitzero"`
}
