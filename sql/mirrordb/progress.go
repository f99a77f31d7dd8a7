package mirrordb

import (
	"cmp"
	"maps"
	"strings"
	"time"
)

// Progress says how far the mirror has applied the connector's Kafka topic, so that a new leader can continue from there.
// It is committed in the same transaction as the mirrored rows.
type Progress struct {
	TopicID string `json:"topic_id"`
	Next    int64  `json:"next"` // the Kafka offset of the next record to apply
	Source  Source `json:"source"`

	Logs map[int]LogProgress `json:"logs"`
	// Redelivering is true while a connector that has just started may be repeating changes. Its first new change clears it.
	Redelivering bool `json:"replaying"`
	// AheadUntil is the time at which the last non-incremental Debezium snapshot ended.
	// If a change was committed before then, the snapshot may already have given the mirror a newer version of the row.
	AheadUntil time.Time `json:"ahead_until"`
	// Arrivals has the rows that took over another row's primary key (see Arrival), by table and key.
	// They are saved because the mirror may commit halfway through a Db2 transaction, and then restart.
	Arrivals map[string]Arrival `json:"arrivals,omitempty"`

	Snapshot Snapshot `json:"snapshot"`
	// Copied is the hash of the table and column names (Tables.Digest) that the last full Debezium snapshot copied.
	// It is empty until the first snapshot ends.
	Copied string `json:"copied"`
	// Settling is true from the end of Db2's first snapshot until the mirror has caught up with the source.
	// The mirror's tables are inconsistent during that time, because the snapshot read each row at a different moment.
	Settling bool `json:"settling"`
	// Incomplete, if not empty, says why the mirror may differ from the source. The next full Debezium snapshot clears it.
	Incomplete string `json:"incomplete"`
	// PassedOver is true if the mirror has skipped Kafka records. It stays true until a full Debezium snapshot ends.
	PassedOver bool `json:"passed_over"`
	// `mirror refresh` requests are numbered. These are the numbers of the last refresh to begin and the last to end.
	RefreshBegun int64 `json:"refresh_begun"`
	RefreshEnded int64 `json:"refresh_ended"`

	// Signal is the incremental snapshot that is running. Answer is the last incremental snapshot that ended.
	Signal Signal `json:"signal"`
	Answer Signal `json:"answer"`
}

// Ready reports whether the mirror has a complete and consistent first copy, from which indexes can be built.
func (p Progress) Ready() bool { return p.Copied != "" && !p.Settling }

// Clone returns a copy that can be changed without affecting p.
// It need not copy the slices or Arrivals, since those are never edited in place.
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

// Owner returns the schema that has the Commerce tables. MySQL has no schemas, so there it returns the database's name.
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
	Ended []string `json:"ended"` // the ids of the source transactions that ended at exactly the position At
}

// Arrival is a row that an UPDATE moved onto a primary key while another row still had that key.
// The delete of that other row has not arrived yet. See delta/mirror/moved.go.
type Arrival struct {
	Transaction string    `json:"transaction"`
	Values      []*string `json:"values"`
}

// Snapshot is the state of a running Debezium snapshot, which may be one that `mirror refresh` asked for.
type Snapshot struct {
	Running     bool     `json:"running"`
	Incremental bool     `json:"incremental"`
	Refresh     int64    `json:"refresh"` // the number of the `mirror refresh` request that started it, or 0
	Tables      int      `json:"tables"`  // how many tables the snapshot covers; 0 until the connector says
	Scanned     []string `json:"scanned"` // the tables that were read to their end
	Failed      []string `json:"failed"`  // the tables that could not be read
	Rows        int64    `json:"rows"`
	Misfit      string   `json:"misfit"` // the error for the last row whose values the mirror's table could not store
}

// Blocking reports whether a non-incremental snapshot is running. The connector streams no changes during such a snapshot.
func (s Snapshot) Blocking() bool { return s.Running && !s.Incremental }

// Signal is the outcome of one Debezium signal, which is a request for an incremental snapshot.
type Signal struct {
	ID      string `json:"id"`
	Scanned bool   `json:"scanned"` // the connector read at least one table to its end
	Failure string `json:"failure"`
	// LooksOld is true if the connector's latest insert into Debezium's signal table had a log position that the mirror had
	// already passed. That insert is new, so the source's log position has gone back, as it does after a restore.
	LooksOld bool `json:"looks_old"`
}
