// Package debezium reads and writes Debezium's formats. It does no I/O.
//
//	message.go   reads a record of the source topic
//	value.go     turns a column's value into text that PostgreSQL reads exactly
//	position.go  orders changes by their place in the source's log
//	signal.go    asks a connector for a snapshot
//	config.go    writes a connector's configuration
//	prepare.go   writes the statements that prepare a source database
package debezium

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/goccy/go-json"
)

// These are the values of Source.Connector.
const (
	Db2        = "db2"
	Oracle     = "oracle"
	PostgreSQL = "postgresql"
	MySQL      = "mysql"
)

// These are the values of Message.Op. Read marks a row that comes from a Debezium snapshot.
const (
	Create   = "c"
	Update   = "u"
	Delete   = "d"
	Read     = "r"
	Truncate = "t"
)

// These are the values of Message.Subject (first group) and Message.Type (second group) in a notification.
// Debezium also uses InitialSnapshot for what it calls a blocking snapshot.
const (
	InitialSnapshot     = "Initial Snapshot"
	IncrementalSnapshot = "Incremental Snapshot"

	Started      = "STARTED"
	Resolved     = "DATA_COLLECTIONS_RESOLVED"
	TableScanned = "TABLE_SCAN_COMPLETED"
	Completed    = "COMPLETED"
	Aborted      = "ABORTED"
	// A connector sends Skipped each time it starts without needing an initial snapshot.
	Skipped = "SKIPPED"
)

// ErrForeign means that a Kafka record was written by something other than Debezium.
var ErrForeign = errors.New("not a record of Debezium's")

// SettingError stops the mirror until the operator fixes the connector, the source database or a source row.
type SettingError struct{ Found, Mend string }

func (e *SettingError) Error() string { return e.Found + ": " + e.Mend }

// Message is a decoded Debezium record. A row change has Op set, a transaction's BEGIN or END has Status set, and a notification
// has Subject set. Heartbeats and tombstones have none of these.
type Message struct {
	Op          string `json:"op"`
	Before      Image  `json:"before"`
	After       Image  `json:"after"`
	Source      Source `json:"source"`
	Transaction struct {
		ID string `json:"id"`
	} `json:"transaction"`

	// ID is the transaction's id in a BEGIN or END. In a notification, it is the id of the signal that requested the snapshot.
	ID     string `json:"id"`
	Status string `json:"status"`

	Subject string  `json:"aggregate_type"`
	Type    string  `json:"type"`
	Details Details `json:"additional_data"`

	SentAt int64 `json:"ts_ms"`

	types map[string]fieldType // the type of each column; nil unless the record came with its schema
}

// Image is a row before or after a change, keyed by the source's column names.
type Image map[string]json.RawMessage

// Field returns the image's key for a column, ignoring case.
func (i Image) Field(column string) (field string, ok bool) {
	if _, ok := i[column]; ok {
		return column, true
	}
	for field := range i {
		if len(field) == len(column) && strings.EqualFold(field, column) {
			return field, true
		}
	}
	return "", false
}

// Details is the additional_data of a Debezium notification.
type Details struct {
	Connector   string `json:"connector_name"`
	Collections string `json:"data_collections"`
	Scanned     string `json:"scanned_collection"`
	Status      string `json:"status"`
}

// TableCount returns the number of tables in the Debezium snapshot.
func (d Details) TableCount() int {
	return len(strings.FieldsFunc(d.Collections, func(r rune) bool { return r == ',' }))
}

// Scan returns the unqualified table name in a TableScanned notification. ok is true if Debezium read the whole table.
func (d Details) Scan() (table string, ok bool) {
	table = d.Scanned[strings.LastIndex(d.Scanned, ".")+1:]
	return strings.ToLower(strings.TrimSpace(table)), d.Status == "SUCCEEDED" || d.Status == "EMPTY"
}

// Source says where a change comes from.
type Source struct {
	Connector string `json:"connector"`
	Name      string `json:"name"` // the connector's topic.prefix
	Database  string `json:"db"`
	Schema    string `json:"schema"`
	Table     string `json:"table"`

	ChangedAt   int64 `json:"ts_ms"`
	CommittedAt int64 `json:"commit_ts_ms"` // only Oracle sends this
	logPlace
}

// Committed returns the commit time by the source database's clock. For Db2 the time may be hours off, because the connector
// interprets the database's local time in Kafka Connect's time zone.
func (s Source) Committed() (at time.Time, zoneKnown bool) {
	return time.UnixMilli(cmp.Or(s.CommittedAt, s.ChangedAt)), s.Connector != Db2
}

// Decode parses a record's value, with or without a schema. Pass true for fromConnector if the record's headers or key show
// that Debezium wrote it. An unrecognised value then gives a SettingError instead of ErrForeign.
func Decode(value []byte, fromConnector bool) (*Message, error) {
	if len(value) == 0 {
		return &Message{}, nil
	}
	var e struct {
		Message
		Schema  *fieldType `json:"schema"`
		Payload *Message   `json:"payload"`
	}
	err := json.Unmarshal(value, &e)
	m := cmp.Or(e.Payload, &e.Message)
	switch {
	case err != nil && looksLikeChange(value):
		return nil, &SettingError{fmt.Sprintf("a change cannot be read (%.200s)", err), "give the connector what `tidelta mirror config` prints"}
	case isAvro(value) || err != nil && fromConnector:
		return nil, &SettingError{"the record is Avro, or in another format than JSON",
			"set the connector's key.converter and value.converter to " + jsonConverter}
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrForeign, err)
	case m.isKnown():
		m.types = e.Schema.rowTypes()
		return m, nil
	case fromConnector:
		return nil, &SettingError{"the record has lost Debezium's envelope", "leave only the RegexRouter in the connector's transforms"}
	}
	return nil, ErrForeign
}

// looksLikeChange reports whether a record has the JSON fields of a row change. If such a record cannot be parsed, the mirror
// must stop, because skipping the record could lose a row.
func looksLikeChange(value []byte) bool {
	return bytes.Contains(value, []byte(`"op":`)) && bytes.Contains(value, []byte(`"source":`))
}

// isAvro recognises the first bytes of Avro's three forms: schema registry, single object and file.
func isAvro(value []byte) bool {
	const registryHeader = 5
	return value[0] == 0 && len(value) > registryHeader || bytes.HasPrefix(value, []byte{0xc3, 1}) || bytes.HasPrefix(value, []byte("Obj\x01"))
}

func (m *Message) isKnown() bool {
	if m.Op != "" {
		return m.Source.Connector != ""
	}
	return m.Status == "BEGIN" || m.Status == "END" || m.Subject != "" || m.SentAt != 0
}

// Ends reports whether the message is the END record of the transaction with that id.
func (m *Message) Ends(connector, transaction string) bool {
	return m.Status == "END" && steadyID(connector, m.ID) == transaction
}

// TransactionID returns the id of a change's transaction, if any. endFollows is true if the END record will come without delay.
func (m *Message) TransactionID() (id string, endFollows bool) {
	if m.Transaction.ID == "" {
		return m.Source.transaction(), false
	}
	// The Db2 connector sends a transaction's END record only when the next transaction arrives.
	return steadyID(m.Source.Connector, m.Transaction.ID), m.Source.Connector != Db2
}

// steadyID strips the log position from a PostgreSQL transaction's id, since the position differs in each record.
func steadyID(connector, id string) string {
	if connector == PostgreSQL {
		id, _, _ = strings.Cut(id, ":")
	}
	return id
}
