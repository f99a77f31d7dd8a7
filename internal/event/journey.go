package event

import "time"

// Basis is what a change's latency is counted from. PostgreSQL does not tell us when it was committed.
type Basis string

const (
	// FromLastUpdate is the delta row's LASTUPDATE. It counts only if it lies between the last poll
	// that left nothing behind and the claim, as the commit does.
	FromLastUpdate Basis = "lastupdate"
	// FromLastPoll is that poll. The commit came later, so the latency is an upper bound.
	FromLastPoll Basis = "last-poll"
	// FromLastScan is the sweep's last scan of the table that did not see the change, so that too gives an upper bound.
	FromLastScan Basis = "last-scan"
	// FromReport is when a trigger, a command or tidelta itself reported the change.
	FromReport Basis = "report"
	// FromCommit is the commit itself, which the log of a mirror's source has.
	FromCommit Basis = "commit"
	// FromTaking leaves out the wait before the claim, of which nothing is known.
	FromTaking Basis = "claim"
)

// Journey is the way that an event has come. It is only measured: nothing that is indexed depends
// on it. Its times are by the database's clock.
type Journey struct {
	// The change that began the chain: the first id of its event, and how many that named.
	Kind  Kind  `json:"kind"`
	ID    int64 `json:"id,string"`
	Count int   `json:"count"`

	Basis     Basis     `json:"basis"`
	Began     time.Time `json:"began"`
	Taking    time.Time `json:"claiming"`
	Published time.Time `json:"published"`
	// Forwarded is when this event was published, if it follows from another.
	Forwarded time.Time `json:"forwarded,omitzero"`
}
