package mirror

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
)

// The notifications type counts Debezium's notifications. The counts show whether the connector is still working on a
// requested snapshot.
type notifications struct {
	starts   int // how often the connector has started to stream changes
	progress int // how many notifications about incremental snapshots have arrived
}

func (a *applier) handleNotification(m *debezium.Message, at time.Time) error {
	if name, known := m.Details.Connector, a.progress.Source; name != "" && known.Name != "" && name != known.Name {
		return otherSource(known, "the connector "+name)
	}
	incremental := m.Subject == debezium.IncrementalSnapshot
	switch {
	case incremental:
		if err := a.followSignal(m); err != nil {
			return err
		}
	case m.Subject != debezium.InitialSnapshot:
		return nil
	case m.Type == debezium.Skipped:
		a.progress.Redelivering = true
		a.notifications.starts++
		if !a.progress.Snapshot.Incremental {
			a.progress.Snapshot = mirrordb.Snapshot{} // the connector has restarted, and it resumes only incremental snapshots
			a.queueCall(a.writer.ForgetSeen)
			a.endAtomicSnapshot()
		}
	case m.Type == debezium.Started:
		a.beginAtomicSnapshot()
		// After a crash the whole snapshot is resent. Forget the first attempt, whose rows may since have been deleted.
		a.beginSnapshot(mirrordb.Snapshot{})
	case m.Type == debezium.Completed:
		a.notifications.starts++
	}

	snapshot := &a.progress.Snapshot
	if !snapshot.Running || snapshot.Incremental != incremental {
		return nil
	}
	switch m.Type {
	case debezium.Resolved:
		snapshot.Tables = max(snapshot.Tables, m.Details.TableCount())
	case debezium.TableScanned:
		// This notification may come before the table's last row, so stale rows are not deleted until the snapshot ends.
		table, whole := m.Details.Scan()
		snapshot.Scanned = slices.DeleteFunc(slices.Clone(snapshot.Scanned), func(name string) bool { return name == table })
		if whole {
			snapshot.Scanned = append(snapshot.Scanned, table)
		} else {
			snapshot.Failed = append(snapshot.Failed, table)
		}
	case debezium.Completed, debezium.Aborted:
		if err := a.endSnapshot(m.Type == debezium.Completed, mirrordb.Origin{Transaction: -1, Committed: at}); err != nil {
			return err
		}
		a.endAtomicSnapshot()
	}
	return nil
}

// atomicSnapshot is the transaction id for a snapshot that must be committed whole, to keep the mirror consistent.
// Once the mirror has data, two kinds of snapshot need this: a blocking snapshot, and a `mirror refresh` after skipTo.
const atomicSnapshot = "snapshot"

func (a *applier) isInAtomicSnapshot() bool {
	return (a.progress.Snapshot.Blocking() || a.progress.PassedOver) && a.progress.Copied != ""
}

// beginAtomicSnapshot opens a transaction, so that the snapshot is committed whole. If a transaction is already open, the
// snapshot joins it. The mirror's first snapshot needs no transaction.
func (a *applier) beginAtomicSnapshot() {
	if a.progress.Copied != "" && a.current.id == "" {
		a.current = transaction{id: atomicSnapshot, progress: a.progress.Clone(), steps: len(a.steps)}
	}
}

func (a *applier) endAtomicSnapshot() {
	if a.current.id == atomicSnapshot {
		a.endTransaction()
	}
}

// followSignal handles a notification about an incremental snapshot, which tidelta requests through Debezium's signal table.
// It collects the outcome in progress.Signal, and moves it to progress.Answer when the snapshot ends.
func (a *applier) followSignal(m *debezium.Message) error {
	a.notifications.progress++
	signal := &a.progress.Signal
	switch m.Type {
	case debezium.Started:
		// If a `mirror refresh` is already running, the connector may be resuming halfway through a table. So do not call
		// beginSnapshot again, which would forget the rows received so far.
		if number, ok := refreshNumber(m.ID); ok && number > a.progress.RefreshEnded {
			if !a.progress.Snapshot.Incremental {
				a.beginSnapshot(mirrordb.Snapshot{Incremental: true})
			}
			a.progress.Snapshot.Refresh, a.progress.RefreshBegun = number, max(number, a.progress.RefreshBegun)
		}
	case debezium.TableScanned:
		if _, whole := m.Details.Scan(); whole {
			signal.Scanned = true
		} else {
			signal.Failure = m.Details.Scanned + ": " + m.Details.Status
		}
	case debezium.Completed, debezium.Aborted:
		if m.Type == debezium.Aborted {
			signal.Failure = "it was stopped"
		}
		// During an incremental snapshot, the connector inserts rows in its signal table. The last of those rows is always new.
		// LooksOld means that the mirror dropped that row as a duplicate, so the mirror must be dropping other new changes too.
		succeeded := signal.Scanned && signal.Failure == ""
		if succeeded && signal.LooksOld {
			return &debezium.SettingError{Found: "the source's log position has gone back, as after a restore or a failover",
				Mend: "see that the connector reads the right database"}
		}
		if succeeded {
			a.progress.Settling = false
		}
		signal.ID = m.ID
		a.progress.Answer, *signal = *signal, mirrordb.Signal{}
	}
	return nil
}

// tolerateMisfit keeps the mirror running if a value in an incremental snapshot does not fit its column. The `mirror refresh`
// command fails instead. Stopping the mirror would block other changes and gain nothing, since it already lacked that row.
func (a *applier) tolerateMisfit(err error) error {
	p := &a.progress
	if !isMisfit(err) || p.Copied == "" || a.isInAtomicSnapshot() {
		return err
	}
	p.Incomplete = err.Error() + thenRefresh
	if p.Snapshot.Running {
		p.Snapshot.Misfit = err.Error()
	}
	return nil
}

// The mirror's first snapshot starts from empty tables, so it leaves no stale rows to delete.
func (a *applier) isFirstSnapshot() bool {
	return a.progress.Copied == "" && !a.progress.Snapshot.Incremental
}

func (a *applier) beginSnapshot(snapshot mirrordb.Snapshot) {
	snapshot.Running = true
	if !snapshot.Incremental {
		snapshot.Refresh = a.progress.RefreshBegun // this snapshot copies every row, so it also completes a running `mirror refresh`
	}
	a.progress.Snapshot = snapshot
	if a.isFirstSnapshot() {
		a.queueCall(func() { a.writer.Empty(a.tables) })
	} else {
		a.queueCall(a.writer.ForgetSeen)
	}
}

// endSnapshot deletes the mirror's rows that the Debezium snapshot did not send. It deletes nothing if the snapshot left out a
// required table. Such a snapshot may have filtered out rows that still exist, and Debezium does not report row filters.
func (a *applier) endSnapshot(completed bool, origin mirrordb.Origin) error {
	snapshot, first, mode := a.progress.Snapshot, a.isFirstSnapshot(), a.mode()
	// Some tables decide which entries a contract allows. A snapshot must include all of those tables or none.
	// If one were left empty, buyers could see entries that their contract excludes.
	hasRanges := slices.ContainsFunc(snapshot.Scanned, shop.IsRangeTable)
	missing := slices.DeleteFunc(a.tables.Names(), func(name string) bool {
		needed := !a.tables[name].Optional || hasRanges && shop.IsRangeTable(name) || slices.Contains(snapshot.Failed, name)
		return !needed || slices.Contains(snapshot.Scanned, name)
	})
	a.progress.Snapshot = mirrordb.Snapshot{}
	if !snapshot.Incremental && !first {
		a.progress.AheadUntil = origin.Committed
	}
	if !completed || len(missing) > 0 || snapshot.Misfit != "" {
		lack := &debezium.SettingError{
			Found: fmt.Sprintf("a snapshot ended without the tables %.200s", strings.ToUpper(strings.Join(missing, ", "))),
			Mend:  "see the connector's log, its table.include.list and its signal table"}
		if snapshot.Incremental && a.isInAtomicSnapshot() {
			return lack
		}
		a.queueCall(a.writer.ForgetSeen)
		if snapshot.Incremental || first && completed {
			a.progress.Incomplete = cmp.Or(snapshot.Misfit, lack.Error()) + thenRefresh
		}
		if snapshot.Incremental {
			a.progress.RefreshEnded = snapshot.Refresh
		}
		return nil
	}

	a.progress.PassedOver = false
	a.queueCall(func() {
		for _, name := range a.tables.Names() {
			if !first && slices.Contains(snapshot.Scanned, name) {
				a.writer.Remove(a.tables[name], true, origin, mode)
			}
		}
		a.writer.ForgetSeen()
		if !mode.Report {
			a.writer.Analyze(a.tables)
		}
	})
	if !snapshot.Incremental {
		// Forget the log positions, because they are too high if the source was restored from a backup.
		a.progress.Logs = nil
		a.endTransaction()
	}
	if first {
		a.progress.Settling = a.progress.Source.Connector == debezium.Db2
	}
	a.progress.Copied, a.progress.Incomplete = a.tables.Digest(), ""
	a.progress.RefreshEnded = max(a.progress.RefreshEnded, snapshot.Refresh)
	slog.Info("the mirror has a full snapshot", "tables", len(snapshot.Scanned), "rows", snapshot.Rows)
	return nil
}

// skipTo skips the Kafka records before `offset`. The mirror is then incomplete until a `mirror refresh` has recopied every row.
// The last parameter is the sequence number of that refresh.
func (a *applier) skipTo(topicID string, offset, refresh int64) {
	p := &a.progress
	if p.Signal.LooksOld {
		p.Logs = nil
	}
	p.TopicID, p.Next = topicID, offset
	p.RefreshBegun, p.RefreshEnded = refresh, refresh-1
	p.Snapshot, p.Signal = mirrordb.Snapshot{}, mirrordb.Signal{}
	p.PassedOver, p.Incomplete = true, "it has passed over records: run `tidelta mirror refresh`"
	a.health.Stopped, a.dirty = "", true
}
