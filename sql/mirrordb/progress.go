package mirrordb

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

// Progress is the state from which a new leader goes on applying the source topic. It is committed with the rows.
type Progress struct {
	TopicID string `json:"topic_id"`
	Next    int64  `json:"next"` // the offset of the first record that is not applied
	Source  Source `json:"source"`

	Logs map[int]LogProgress `json:"logs"`
	// Redelivering is set from a connector's start until its first new change.
	Redelivering bool `json:"replaying"`
	// AheadUntil is when a blocking snapshot ended. Changes committed before then may be older than its rows.
	AheadUntil time.Time `json:"ahead_until"`
	// Arrivals is keyed by table and primary key. It is stored in case the mirror commits halfway through a Db2 transaction.
	Arrivals map[string]Arrival `json:"arrivals,omitempty"`

	Snapshot Snapshot `json:"snapshot"`
	// Copied is the Tables.Digest of the last full snapshot, and empty before the first.
	Copied string `json:"copied"`
	// Settling is set from the end of Db2's first snapshot until the mirror has caught up. That snapshot reads each row
	// at a different time, so the tables are inconsistent until then.
	Settling bool `json:"settling"`
	// Incomplete says why the mirror may differ from the source until the next full snapshot.
	Incomplete string `json:"incomplete"`
	// PassedOver is set from when records are skipped until a full snapshot ends.
	PassedOver bool `json:"passed_over"`
	// These are the numbers of the last `mirror refresh` to begin, and of the last to end.
	RefreshBegun int64 `json:"refresh_begun"`
	RefreshEnded int64 `json:"refresh_ended"`

	// Signal is the running incremental snapshot, and Answer is the last one to have ended.
	Signal Signal `json:"signal"`
	Answer Signal `json:"answer"`
}

// Ready reports whether the first indexes can be built from the mirror.
func (p Progress) Ready() bool { return p.Copied != "" && !p.Settling }

// Clone returns an independent copy. The slices and Arrivals are shared, since they are never edited in place.
func (p Progress) Clone() Progress {
	p.Logs = maps.Clone(p.Logs)
	return p
}

// Source names a database, and the connector that reads it.
type Source struct {
	Connector string `json:"connector"`
	Name      string `json:"name"`
	Database  string `json:"database"`
	Schema    string `json:"schema"`
}

// Owner is the schema of the Commerce tables, or in MySQL their database.
func (s Source) Owner() string { return cmp.Or(s.Schema, s.Database) }

// Place names the database, as in "db2 MALL.WCS".
func (s Source) Place() string {
	place := strings.TrimSpace(s.Connector + " " + s.Database)
	if s.Schema != "" {
		place += "." + s.Schema
	}
	return place
}

func (s Source) String() string { return s.Place() + " (connector " + s.Name + ")" }

// LogProgress is the furthest position reached in one of the source's transaction logs.
type LogProgress struct {
	At    []uint64 `json:"at"`
	Ended []string `json:"ended"` // the completed transactions at exactly that position
}

// Arrival is a row that was inserted at a key before the delete of that key's previous row arrived.
type Arrival struct {
	Transaction string    `json:"transaction"`
	Values      []*string `json:"values"`
}

// Snapshot is the state of a running snapshot or refresh.
type Snapshot struct {
	Running     bool     `json:"running"`
	Incremental bool     `json:"incremental"`
	Refresh     int64    `json:"refresh"` // the number of the `mirror refresh` that it serves, or 0
	Tables      int      `json:"tables"`  // 0 until the connector announces the count
	Scanned     []string `json:"scanned"` // the tables that were read to their end
	Failed      []string `json:"failed"`  // the tables that could not be read
	Rows        int64    `json:"rows"`
	Misfit      string   `json:"misfit"` // the error of the last row that did not fit its table
}

// Blocking reports whether a snapshot is running during which the connector streams no changes.
func (s Snapshot) Blocking() bool { return s.Running && !s.Incremental }

// Signal is the outcome of the incremental snapshot that a signal asked for.
type Signal struct {
	ID      string `json:"id"`
	Scanned bool   `json:"scanned"` // at least one table was read to its end
	Failure string `json:"failure"`
	// LooksOld is set if the connector's own row in the signal table looked like a redelivery.
	LooksOld bool `json:"looks_old"`
}
