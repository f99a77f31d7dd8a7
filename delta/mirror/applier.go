package mirror

import (
	"bytes"
	"cmp"
	"context"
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

// The applier writes its queued changes to the database when it reaches either limit, so that the queue's memory is bounded.
const (
	maxSteps = 5000     // reached first when there are many small rows
	maxBytes = 16 << 20 // reached first when records have large texts
)

// applier writes Debezium's records to the mirror, and commits only whole source transactions.
type applier struct {
	db           *sql.DB
	tables       mirrordb.Tables
	writer       *mirrordb.Writer
	health       mirrordb.Health
	beforeCommit func(context.Context) error // an optional check whose error prevents the commit

	// `progress` includes every record handled so far, even if uncommitted. `committed` is its value at the last commit.
	progress, committed mirrordb.Progress
	steps               []step
	bytes               int // the total size of the Kafka records that were queued in `steps`
	dirty               bool
	current             transaction
	// spilled is true if part of the current source transaction has been written to the database to save memory.
	// Nothing can then be committed until that transaction ends.
	spilled bool
	// resent is the id of the source transaction that was interrupted by a connector restart. Its changes may arrive twice.
	resent     string
	arrivals   map[string]mirrordb.Arrival // rows that an UPDATE moved onto another row's primary key; see moved.go
	duplicates duplicates

	lastCommitted time.Time // the source's commit time of the newest change
	changedAt     time.Time // when a change was last committed in the mirror
	notifications notifications
	// seemsLate is the apparent delay of the newest change from Db2.
	// It is the real delay plus any error from Db2's unknown time zone.
	seemsLate time.Duration
}

// transaction is the source transaction whose changes are arriving. Between transactions its id is empty.
type transaction struct {
	id         string
	endFollows bool // Debezium will send an END record right after the transaction's last change
	log        int  // which of the source's transaction logs it is in; see debezium.Source.Position
	origin     mirrordb.Origin
	// These are the applier's progress, and the number of its queued steps, just before this transaction began.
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
	a.arrivals = map[string]mirrordb.Arrival{}
	maps.Copy(a.arrivals, progress.Arrivals)
	// Keep the saved Stopped reason until a record has been applied.
	// Otherwise, after a restart, `status` would show the mirror as healthy until it stopped again at the same record.
	a.health = mirrordb.Health{Stopped: saved.Health.Stopped, HeardAt: saved.Health.HeardAt, Delay: saved.Health.Delay}
	if progress.Copied != "" && progress.Copied != tables.Digest() {
		a.progress.Incomplete = cmp.Or(progress.Incomplete, "it has new tables or columns: give the connector what "+
			"`tidelta mirror sql` and `tidelta mirror config` now print, then run `tidelta mirror refresh`")
	}
	return a, nil
}

func (a *applier) handle(ctx context.Context, record *kgo.Record) error {
	if a.progress.PassedOver {
		a.beginAtomicSnapshot()
	}
	err := a.interpret(record)
	if isStop(err) {
		// The complete transactions before the bad record can still be committed.
		return cmp.Or(a.commit(ctx), fmt.Errorf("at offset %d, %w", record.Offset, err))
	} else if err != nil {
		place := fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset)
		if err := state.BuryRecord(ctx, a.db, place, record.Value, err); err != nil {
			return err
		}
	}
	a.progress.Next, a.dirty = record.Offset+1, true
	a.bytes += len(record.Value)
	if len(a.steps) < maxSteps && a.bytes < maxBytes {
		return nil
	}
	return a.makeRoom(ctx)
}

// The interpret method decodes a Kafka record, and queues its changes. If it returns a SettingError, the mirror stops.
// Any other error means that the record is not from Debezium, and the record becomes a dead letter.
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
	case (m.Op != "" || m.Subject != "") && a.duplicates.isRepeat(record.Value):
	case m.Op != "":
		return a.handleChange(m, record)
	case m.Subject != "":
		return a.handleNotification(m, record.Timestamp)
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

func isFromConnector(record *kgo.Record) bool {
	return bytes.HasPrefix(record.Key, []byte(`{"`)) ||
		slices.ContainsFunc(record.Headers, func(h kgo.RecordHeader) bool { return strings.HasPrefix(h.Key, "__debezium.") })
}

func (a *applier) handleChange(m *debezium.Message, record *kgo.Record) error {
	table := a.tables[strings.ToLower(m.Source.Table)]
	if err := a.checkSource(m.Source, table); err != nil {
		return err
	}
	// The outbox needs a transaction id, so make one up. It is negative, so that it cannot equal a real PostgreSQL id.
	origin := mirrordb.Origin{Transaction: -1 - record.Offset, Committed: record.Timestamp}
	if m.Op == debezium.Read {
		// A row from a Debezium snapshot has current values, so it is applied without checking whether it was delivered before.
		origin.Transaction = -1
		if a.progress.Snapshot.Running {
			a.progress.Snapshot.Rows++
		}
		return a.tolerateMisfit(a.queue(table, m, origin, false))
	}

	id, endFollows := m.TransactionID()
	log, at := m.Source.Position()
	known := a.progress.Logs[log]
	order := slices.Compare(at, known.At)
	// Skip changes that were delivered before, except those of the current source transaction. Applying those twice is
	// harmless, because the mirror's readers see nothing of a transaction until all of it is committed.
	inCurrent := id != "" && id == a.current.id
	seenBefore := at != nil && !inCurrent && (order < 0 || order == 0 && slices.Contains(known.Ended, id))
	if strings.EqualFold(m.Source.Table, debezium.SignalTable) && m.Op == debezium.Create {
		a.progress.Signal.LooksOld = seenBefore
	}
	if seenBefore {
		return nil
	}
	if !inCurrent && (at == nil || order > 0) {
		a.endTransaction()
	}
	committed, zoneKnown := m.Source.Committed()
	// The source's clock may be ahead of Kafka's, so use the earlier of the two times.
	if zoneKnown && committed.Before(origin.Committed) {
		origin.Committed = committed
	} else if !zoneKnown { // Db2's time zone is unknown, so latency is measured from the Kafka record's time
		a.seemsLate = record.Timestamp.Sub(committed)
	}
	if a.current.id == "" && id != "" && table != nil {
		a.current = transaction{id, endFollows, log, origin, a.progress.Clone(), len(a.steps)}
	}
	if a.current.id != "" && a.current.id != atomicSnapshot {
		origin = a.current.origin
	}
	a.lastCommitted = origin.Committed
	if order > 0 {
		if a.progress.Logs == nil {
			a.progress.Logs = map[int]mirrordb.LogProgress{}
		}
		a.progress.Logs[log] = mirrordb.LogProgress{At: at}
		a.progress.Redelivering = false
	}
	if a.progress.Redelivering && at != nil {
		a.resent = id
	}
	return a.queue(table, m, origin, inCurrent || order == 0 || a.spilled)
}

// checkSource records which source database the first row came from. It returns an error for any later row from another source.
func (a *applier) checkSource(s debezium.Source, table *mirrordb.Table) error {
	known, found := a.progress.Source, mirrordb.Source{Connector: s.Connector, Name: s.Name, Database: s.Database, Schema: s.Schema}
	if table == nil || !table.Commerce { // skip the database and schema check, since a shop's custom table may be elsewhere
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

// endTransaction marks the current source transaction as complete, so that it can be committed.
// It does nothing during a Debezium snapshot that must be committed as a whole (see atomicSnapshot).
func (a *applier) endTransaction() {
	if a.current.id != "" && !a.isInAtomicSnapshot() {
		a.current, a.spilled, a.dirty = transaction{}, false, true
	}
}

// commit writes and commits the complete transactions in the queue.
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
		return stopIfRefused(err)
	}
	if progress.Next != a.committed.Next {
		a.health.Stopped = ""
	}
	a.committed, a.dirty = progress.Clone(), false
	a.steps = slices.Delete(a.steps, 0, whole)
	a.current.steps = 0
	if a.current.id == "" {
		a.bytes = 0
	}
	if !a.lastCommitted.IsZero() {
		a.health.Delay = max(0, time.Since(a.lastCommitted))
		a.lastCommitted, a.changedAt = time.Time{}, time.Now()
	}
	return nil
}

// makeRoom shrinks a full queue by committing its complete source transactions.
// If the queue has only part of one transaction, makeRoom writes that part to the database without committing.
func (a *applier) makeRoom(ctx context.Context) error {
	hadWhole := a.current.id == "" || a.current.steps > 0
	if err := a.commit(ctx); err != nil || hadWhole {
		return err
	}
	if err := a.write(ctx, a.steps); err != nil {
		return err
	}
	a.steps, a.bytes = slices.Delete(a.steps, 0, len(a.steps)), 0
	a.spilled = true
	return stopIfRefused(a.writer.Flush(ctx))
}
