package mirror

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/delta/mirror/debezium"
	"tidelta/internal/testing/records"
	"tidelta/internal/testing/testbed"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
)

// A bed is the test fixture: an applier with its own database. Tests hand records straight to the applier, without Kafka.
type bed struct {
	*testbed.Database
	*applier
	t      *testing.T
	oracle *records.Connector
}

// The table function declares a table for a test. When a row changes, the mirror reports the value of its first column.
// `columns` lists "name:type" pairs, and the first `keys` of them are the primary key.
func table(name string, keys int, columns string) shop.Table {
	var all []shop.Column
	for field := range strings.FieldsSeq(columns) {
		name, sqlType, _ := strings.Cut(field, ":")
		all = append(all, shop.Column{Name: name, Type: sqlType})
	}
	return shop.Table{Name: name, Key: all[:keys], Values: all[keys:], Reports: []shop.Report{{Subject: shop.SubjectEntry, Key: all[0].Name}}}
}

func newBed(t *testing.T, tables ...shop.Table) *bed {
	t.Parallel()
	b := &bed{Database: testbed.NewEmptyDatabase(t), t: t, oracle: &records.Connector{Name: "shop", Database: "MALL"}}
	db, err := shop.Open(t.Context(), sql.Config{URL: b.URL, TimeZone: "Europe/Paris"})
	testbed.Must(t, err)
	t.Cleanup(db.Close)
	m := &Mirror{Definition: mirrordb.Definition{Tables: tables}, DB: db}
	testbed.Must(t, m.Prepare(t.Context()))
	testbed.Must(t, db.Migrate(t.Context(), "auth"))
	b.applier = &applier{db: db, tables: m.tables}
	b.restart()
	return b
}

// restart replaces the applier and loses its uncommitted work, as a crash does.
func (b *bed) restart() {
	if b.writer != nil {
		b.writer.Close(b.t.Context())
	}
	a, err := newApplier(b.t.Context(), b.db, b.tables)
	testbed.Must(b.t, err)
	b.t.Cleanup(func() { a.writer.Close(b.t.Context()) })
	b.applier = a
}

// The try method applies and commits records, as the mirror does after one poll of Kafka, and returns any error.
func (b *bed) try(values ...[]byte) error {
	for _, value := range values {
		if err := b.handle(b.t.Context(), &kgo.Record{Topic: "source", Offset: b.progress.Next, Value: value, Timestamp: time.Now()}); err != nil {
			return err
		}
	}
	return b.commit(b.t.Context())
}

func (b *bed) send(values ...[]byte) {
	b.t.Helper()
	testbed.Must(b.t, b.try(values...))
}

func (b *bed) expectStop(says string, values ...[]byte) {
	b.t.Helper()
	if err := b.try(values...); !errors.As(err, new(*debezium.SettingError)) || !strings.Contains(err.Error(), says) {
		b.t.Fatalf("got %v, want a stop that says %q", err, says)
	}
	b.restart()
}

// text returns a query's rows, sorted, in the form "(1,a) (2,b)".
func (b *bed) text(query string) (rows string) {
	b.t.Helper()
	err := b.Conn.QueryRow(b.t.Context(), "SELECT coalesce(string_agg(found::text, ' ' ORDER BY found), '') FROM ("+query+") found").Scan(&rows)
	testbed.Must(b.t, err)
	return rows
}

func (b *bed) expect(query, want string) {
	b.t.Helper()
	if got := b.text(query); got != want {
		b.t.Errorf("%s gives %s, want %s", query, got, want)
	}
}

func (b *bed) expectReported(want string) {
	b.t.Helper()
	b.expect("SELECT DISTINCT unnest(keys) FROM tidelta.outbox WHERE cause = 'mirror'", want)
	b.Exec("DELETE FROM tidelta.outbox")
}

// The recorded function reads a file of Kafka records from testdata, and returns their values. A tombstone's value is empty.
func recorded(t *testing.T, name string) (values [][]byte) {
	content, err := os.ReadFile("testdata/" + name)
	testbed.Must(t, err)
	for line := range bytes.Lines(content) {
		values = append(values, bytes.TrimPrefix(bytes.TrimSpace(line), []byte("null")))
	}
	return values
}
