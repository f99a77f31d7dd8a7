package event

import "time"

// Basis says from which moment a change's latency is measured. There are several, because PostgreSQL does
// not tell us the commit time.
type Basis string

const (
	// FromLastUpdate is the delta row's LASTUPDATE. It is used only if it is plausible: after the last complete poll,
	// and before the poller took the row.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll is the time of the last complete poll before the change. The measured latency is then an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan is the time of the sweep's last scan before the change. The measured latency is then an upper bound.
	FromLastScan Basis = "last-scan"
	// FromReport is when a trigger, a command or tidelta itself reported the change.
	FromReport Basis = "report"
	// FromCommit is the commit time in the source database's log. Only a mirror knows it.
	FromCommit Basis = "commit"
	// FromTaking is when the poller picked up the change. It is unknown how long the change had waited before that.
	FromTaking Basis = "claim"
)

// Journey has the times at which a change passed each stage of the pipeline, by the database's clock. The times are only for
// telemetry, and never affect a document.
type Journey struct {
	// Kind, ID and Count are the original event's kind, first id and number of ids.
	Kind  Kind  `json:"kind"`
	ID    int64 `json:"id,string"`
	Count int   `json:"count"`

	Basis     Basis     `json:"basis"`
	Began     time.Time `json:"began"`
	Taking    time.Time `json:"claiming"`
	Published time.Time `json:"published"`
	// Forwarded is when this event was published, if a consumer derived it from another event, as for a dependent.
	Forwarded time.Time `json:"forwarded,omitzero"`
}
