package event

import "time"

// Basis is the moment from which a change's latency is counted, since PostgreSQL gives no commit time.
type Basis string

const (
	// FromLastUpdate is the delta row's LASTUPDATE. It is used only if it is plausible: after the last complete poll,
	// and before the poller took the row.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll is the last complete poll before the change, so the latency is an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan is the sweep's last scan before the change, so the latency is an upper bound.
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
	// Kind, ID and Count are the original event's kind, first id and number of ids.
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
