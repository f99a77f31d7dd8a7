package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

// Changes wait in memory until there are this many steps, or this many bytes of records.
const maxSteps, maxBytes = 5000, 16 << 20

// applier turns records into commits, each of which holds only whole transactions of the source.
type applier struct {
	db     *sql.DB
	tables mirrordb.Tables
	writer *mirrordb.Writer
	health mirrordb.Health
	// beforeCommit may refuse a commit.
	beforeCommit func(context.Context) error

	// progress includes every record that was taken. committed is the progress that the database holds.
	progress, committed mirrordb.Progress
	steps               []step
	bytes               int
	dirty               bool // there is something to commit
	current             transaction
	// spilled is set once a part of the current transaction has been sent to the database. Nothing is committed until that transaction ends.
	spilled bool
	// resent names the transaction that a connector's restart has interrupted, any of whose changes may come twice.
	resent   string
	arrivals map[string]mirrordb.Arrival // as of the last step that was written
	doubles  *doubles

	lastCommitted time.Time // at the source, of the newest change taken
	changedAt     time.Time // when a change was last committed here
	heard         heard
	// seemsLate is the age of Db2's newest change by its own clock: its delay, plus the difference between two time zones.
	seemsLate time.Duration
}

// transaction is the source transaction whose changes are coming. Its zero value is none.
type transaction struct {
	id        string
	announced bool // an END will follow its last change
	log       int  // see debezium.Source.Position
	origin    mirrordb.Origin
	// The applier's progress, and its number of steps, before the transaction's first change.
	progress mirrordb.Progress
	steps    int
}

func newApplier(ctx context.Context, db *sql.DB, tables mirrordb.Tables) (*applier, error) {
	saved, err := mirrordb.ReadSaved(ctx, db)
	if err != nil {
		return nil, err
	}
	writer, progress, err := mirrordb.OpenWriter(ctx, db)
	if err != nil {
		return nil, err
	}
	a := &applier{db: db, tables: tables, writer: writer, progress: progress, committed: progress.Clone(), dirty: true}
	a.doubles, a.arrivals = newDoubles(), map[string]mirrordb.Arrival{}
	maps.Copy(a.arrivals, progress.Arrivals)
	// A stop stands until the mirror has got past it, or `status` would call a mirror well that is about to stop again.
	a.health = mirrordb.Health{Stopped: saved.Health.Stopped, HeardAt: saved.Health.HeardAt, Delay: saved.Health.Delay}
	if progress.Copied != "" && progress.Copied != tables.Digest() {
		a.progress.Incomplete = cmp.Or(progress.Incomplete, "it has new tables or columns: give the connector what "+
			"`tidelta mirror sql` and `tidelta mirror config` now print, then run `tidelta mirror refresh`")
	}
	return a, nil
}

// take handles the topic's next record.
func (a *applier) take(ctx context.Context, record *kgo.Record) error {
	if a.progress.PassedOver {
		a.beginLaterSnapshot(record)
	}
	err := a.interpret(record)
	if errors.As(err, new(*debezium.SettingError)) {
		// The whole transactions before the record are sound.
		return cmp.Or(a.commit(ctx), fmt.Errorf("at offset %d, %w", record.Offset, err))
	} else if err != nil {
		place := fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset)
		if err := state.BuryRecord(ctx, a.db, place, record.Value, err); err != nil {
			return err
		}
	}
	a.progress.Next, a.dirty = record.Offset+1, true
	if a.bytes += len(record.Value); len(a.steps) < maxSteps && a.bytes < maxBytes {
		return nil
	}
	return a.makeRoom(ctx)
}

// interpret turns a record into steps and progress. A SettingError stops the mirror. Any other error
// says that the record is a stranger's, which holds no row and becomes a dead letter.
func (a *applier) interpret(record *kgo.Record) error {
	if record.Attrs.IsControl() {
		return nil
	}
	m, err := debezium.Decode(record.Value, isFromConnector(record))
	if err != nil {
		return err
	}
	a.health.HeardAt = record.Timestamp
	switch {
	case (m.Op != "" || m.Subject != "") && a.doubles.meet(record.Value):
	case m.Op != "":
		return a.takeChange(m, record)
	case m.Subject != "":
		return a.takeNotification(m, record)
	case a.current.id != "" && m.Ends(a.progress.Source.Connector, a.current.id):
		log := a.progress.Logs[a.current.log]
		if log.At != nil {
			log.Ended = append(log.Ended, a.current.id)
			a.progress.Logs[a.current.log] = log
		}
		a.endTransaction()
	}
	return nil
}

// isFromConnector reports whether a record has Debezium's headers, or a row's key in JSON.
func isFromConnector(record *kgo.Record) bool {
	return bytes.HasPrefix(record.Key, []byte(`{"`)) ||
		slices.ContainsFunc(record.Headers, func(h kgo.RecordHeader) bool { return strings.HasPrefix(h.Key, "__debezium.") })
}

// takeChange drops a change that the connector has sent before, and keeps track of the transaction that a new one is in.
func (a *applier) takeChange(m *debezium.Message, record *kgo.Record) error {
	table := a.tables[strings.ToLower(m.Source.Table)]
	if err := a.checkSource(m.Source, table); err != nil {
		return err
	}
	// The outbox tells transactions apart by a number. Ours are negative, unlike PostgreSQL's.
	origin := mirrordb.Origin{Transaction: -1 - record.Offset, Committed: record.Timestamp}
	if m.Op == debezium.Read {
		// A snapshot reads the row as it now is, so it is never a replay.
		origin.Transaction = -1
		if a.progress.Snapshot.Running {
			a.progress.Snapshot.Rows++
		}
		return a.unlessChangesFlow(a.gather(table, m, origin, false))
	}

	id, announced := m.TransactionID()
	log, at := m.Source.Position()
	known := a.progress.Logs[log]
	order := slices.Compare(at, known.At)
	// Changes of the current transaction may safely be applied twice, since none is committed before the last.
	inCurrent := id != "" && id == a.current.id
	replayed := at != nil && !inCurrent && (order < 0 || order == 0 && slices.Contains(known.Ended, id))
	if strings.EqualFold(m.Source.Table, debezium.SignalTable) && m.Op == debezium.Create {
		a.progress.Signal.LooksOld = replayed
	}
	if replayed {
		return nil
	}
	if !inCurrent && (at == nil || order > 0) {
		a.endTransaction()
	}
	committed, told := m.Source.Committed()
	if told && committed.Before(origin.Committed) { // the source's clock may be ahead
		origin.Committed = committed
	} else if !told {
		a.seemsLate = record.Timestamp.Sub(committed)
	}
	if a.current.id == "" && id != "" && table != nil {
		a.current = transaction{id, announced, log, origin, a.progress.Clone(), len(a.steps)}
	}
	if a.current.id != "" && a.current.id != laterSnapshot {
		origin = a.current.origin
	}
	a.lastCommitted = origin.Committed
	if order > 0 {
		if a.progress.Logs == nil {
			a.progress.Logs = map[int]mirrordb.LogProgress{}
		}
		a.progress.Logs[log], a.progress.Replaying = mirrordb.LogProgress{At: at}, false
	}
	if a.progress.Replaying && at != nil {
		a.resent = id
	}
	return a.gather(table, m, origin, inCurrent || order == 0 || a.spilled)
}

// checkSource learns the source from the first row, and refuses a later row that is from another.
func (a *applier) checkSource(s debezium.Source, table *mirrordb.Table) error {
	known, found := a.progress.Source, mirrordb.Source{Connector: s.Connector, Name: s.Name, Database: s.Database, Schema: s.Schema}
	if table == nil || !table.Commerce { // a shop's own table may be in another schema
		found.Database, found.Schema = known.Database, known.Schema
	}
	if known.Connector != "" && (found.Connector != known.Connector || found.Name != known.Name) || known.Database != "" && found != known {
		found.Database, found.Schema = s.Database, s.Schema
		return otherSource(known, found.String())
	}
	a.progress.Source = found
	return nil
}

func otherSource(known mirrordb.Source, other string) error {
	return &debezium.SettingError{
		Found: fmt.Sprintf("a record is from %s, but this is a mirror of %s", other, known),
		Mend:  "give that connector's transforms.one.replacement another topic, or set its topic.prefix and database back"}
}

// endTransaction lets the current transaction be committed, unless a snapshot that must be applied whole has become a part of it.
func (a *applier) endTransaction() {
	if a.current.id != "" && !a.isInLaterSnapshot() {
		a.current, a.spilled, a.dirty = transaction{}, false, true
	}
}

// commit writes and commits the whole transactions that have gathered.
func (a *applier) commit(ctx context.Context) error {
	progress, whole := a.progress, len(a.steps)
	if a.current.id != "" {
		progress, whole = a.current.progress, a.current.steps
	}
	if a.spilled || !a.dirty || a.current.id != "" && progress.Next == a.committed.Next && whole == 0 {
		return nil
	}
	if err := a.write(ctx, a.steps[:whole]); err != nil {
		return err
	}
	if a.beforeCommit != nil {
		if err := a.beforeCommit(ctx); err != nil {
			return err
		}
	}
	progress.Arrivals = maps.Clone(a.arrivals)
	if err := a.writer.Commit(ctx, progress); err != nil {
		return refused(err)
	}
	if progress.Next != a.committed.Next {
		a.health.Stopped = ""
	}
	a.committed, a.dirty = progress.Clone(), false
	a.steps, a.current.steps = slices.Delete(a.steps, 0, whole), 0
	if a.current.id == "" {
		a.bytes = 0
	}
	if !a.lastCommitted.IsZero() {
		a.health.Delay, a.lastCommitted, a.changedAt = max(0, time.Since(a.lastCommitted)), time.Time{}, time.Now()
	}
	return nil
}

// makeRoom frees the memory that the steps hold, by committing the whole transactions among them. If they
// are all of the current transaction, it sends them to the database without a commit.
func (a *applier) makeRoom(ctx context.Context) error {
	hadWhole := a.current.id == "" || a.current.steps > 0
	if err := a.commit(ctx); err != nil || hadWhole {
		return err
	}
	if err := a.write(ctx, a.steps); err != nil {
		return err
	}
	a.steps, a.bytes, a.spilled = slices.Delete(a.steps, 0, len(a.steps)), 0, true
	return refused(a.writer.Flush(ctx))
}
