// Package records generates the Kafka records that Debezium's Oracle connector would write under the settings of `tidelta
// mirror config`. Tests use it when they need no real connector.
package records

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goccy/go-json"
	"github.com/jackc/pgx/v5"
)

// Row maps a row's column names, in upper case, to their values.
type Row map[string]any

// With returns a copy of the row in which one column has the given value.
func (r Row) With(column string, value any) Row {
	changed := maps.Clone(r)
	changed[column] = value
	return changed
}

// Change is a change to one row. Before is nil for an insert, and After is nil for a delete.
type Change struct {
	Table         string
	Before, After Row
}

// Connector generates the Kafka records of a fake Debezium connector. It gives each transaction the next SCN.
type Connector struct {
	Name, Database string
	Thread         int // Oracle's redo thread; each node of a RAC cluster has its own
	SCN            int
	// Delay is subtracted from the commit time in each record, to simulate a connector that lags.
	Delay time.Duration
}

func encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

// The written counter numbers the records, and the number becomes each record's ts_ns field. This makes every record unique,
// as the timestamps of a real connector do.
var written atomic.Int64

var stamp = regexp.MustCompile(`"ts_ns":\d+`)

// Anew returns copies of the records with new timestamps. A real connector repeats records in this way after a crash.
func Anew(values [][]byte) (again [][]byte) {
	for _, value := range values {
		again = append(again, stamp.ReplaceAll(value, fmt.Appendf(nil, `"ts_ns":%d`, written.Add(1))))
	}
	return again
}

func (c *Connector) row(op string, change Change, transaction any) []byte {
	return encode(Row{
		"op": op, "before": change.Before, "after": change.After, "transaction": transaction, "ts_ms": time.Now().UnixMilli(), "ts_ns": written.Add(1),
		"source": Row{
			"connector": "oracle", "name": c.Name, "db": c.Database, "schema": "WCS", "table": strings.ToUpper(change.Table),
			"commit_scn": strconv.Itoa(c.SCN), "redo_thread": c.Thread, "commit_ts_ms": time.Now().Add(-c.Delay).UnixMilli(),
		},
	})
}

// Begin starts the next transaction, and returns its BEGIN record.
func (c *Connector) Begin() []byte {
	c.SCN++
	return c.boundary("BEGIN")
}

// Change returns the record for a changed row in the current transaction.
func (c *Connector) Change(change Change) []byte {
	op := "u"
	if change.Before == nil {
		op = "c"
	} else if change.After == nil {
		op = "d"
	}
	return c.row(op, change, Row{"id": c.transaction()})
}

// End returns the END record of the current transaction.
func (c *Connector) End() []byte { return c.boundary("END") }

func (c *Connector) transaction() string { return "tx" + strconv.Itoa(c.SCN) }

func (c *Connector) boundary(status string) []byte {
	return encode(Row{"status": status, "id": c.transaction(), "ts_ms": time.Now().UnixMilli()})
}

// Transaction returns the records of a whole transaction: BEGIN, one record for each change, and END.
func (c *Connector) Transaction(changes ...Change) [][]byte {
	all := [][]byte{c.Begin()}
	for _, change := range changes {
		all = append(all, c.Change(change))
	}
	return append(all, c.End())
}

// Notification returns a record that reports the progress of a Debezium snapshot. The signal parameter is the id of the
// signal that requested an incremental snapshot, or "" for the initial snapshot.
func (c *Connector) Notification(signal, kind string, details Row) []byte {
	subject := "Incremental Snapshot"
	if signal == "" {
		subject = "Initial Snapshot"
	}
	all := Row{"connector_name": c.Name}
	maps.Copy(all, details)
	return encode(Row{"id": signal, "type": kind, "aggregate_type": subject, "additional_data": all, "timestamp": written.Add(1)})
}

// Snapshot returns all the records of a Debezium snapshot of the tables. The signal parameter is the id of the signal that
// requested the snapshot, or "" for the initial snapshot.
func (c *Connector) Snapshot(signal string, tables map[string][]Row) [][]byte {
	all := [][]byte{c.Notification(signal, "STARTED", nil)}
	for table, rows := range tables {
		all = append(all, c.Notification(signal, "TABLE_SCAN_COMPLETED",
			Row{"scanned_collection": c.Database + ".WCS." + strings.ToUpper(table), "status": "SUCCEEDED"}))
		for _, row := range rows {
			all = append(all, c.row("r", Change{Table: table, After: row}, nil))
		}
	}
	return append(all, c.Notification(signal, "COMPLETED", nil))
}

// Querier is a database connection or a connection pool.
type Querier interface {
	Query(context.Context, string, ...any) (pgx.Rows, error)
}

// Read runs "SELECT * FROM " + from, and returns the rows. Values are formatted as Debezium's Oracle connector formats them:
// numbers are strings, and times end in Z.
func Read(ctx context.Context, db Querier, from string, args ...any) ([]Row, error) {
	rows, _ := db.Query(ctx, `
		SELECT (SELECT jsonb_object_agg(upper(key), regexp_replace(value, '^(\d{4}-\d\d-\d\dT[\d:.]+)$', '\1Z'))
		        FROM jsonb_each_text(to_jsonb(found)))
		FROM (SELECT * FROM `+from+`) found`, args...) // CollectRows returns the error
	return pgx.CollectRows(rows, pgx.RowTo[Row])
}

// ReadTables returns all the rows of some tables.
func ReadTables(ctx context.Context, db Querier, names []string) (tables map[string][]Row, err error) {
	tables = map[string][]Row{}
	for _, name := range names {
		tables[name], err = Read(ctx, db, name)
		if err != nil {
			return nil, err
		}
	}
	return tables, nil
}
