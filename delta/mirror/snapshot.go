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

// notifications counts the connector's notifications, which show whether it still works on a signal.
type notifications struct {
	starts   int // how often the connector has started to stream
	progress int // notifications about incremental snapshots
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
			a.progress.Snapshot = mirrordb.Snapshot{} // only an incremental snapshot outlives a restart
			a.queueCall(a.writer.ForgetSeen)
			a.endAtomicSnapshot()
		}
	case m.Type == debezium.Started:
		a.beginAtomicSnapshot()
		// A snapshot that restarts after a crash begins afresh, since rows from its first attempt may have been deleted.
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
		// This notification may come before the table's last row.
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

// atomicSnapshot is the transaction id of a snapshot that is committed whole: a blocking snapshot of a mirror in use, or
// the refresh after a stop. A snapshot sends one table after another, so a part of it would be inconsistent.
const atomicSnapshot = "snapshot"

func (a *applier) isInAtomicSnapshot() bool {
	return (a.progress.Snapshot.Blocking() || a.progress.PassedOver) && a.progress.Copied != ""
}

// beginAtomicSnapshot opens the snapshot's transaction. If a transaction is open already, the snapshot joins it.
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

// followSignal records the outcome of an incremental snapshot, under the id of the last signal that asked for it.
func (a *applier) followSignal(m *debezium.Message) error {
	a.notifications.progress++
	signal := &a.progress.Signal
	switch m.Type {
	case debezium.Started:
		// Do not restart a running refresh: it may be halfway through a table, and would forget the keys it has seen.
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
		// A snapshot's last row in the signal table is always new. If that row was dropped as a redelivery, so is every
		// other new change.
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

// tolerateMisfit lets a bad value in an incremental snapshot fail only the refresh. The mirror lacked that row before, so
// stopping the mirror would gain nothing and block every other change.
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

// isFirstSnapshot reports whether the running snapshot began on empty tables, and so has no stale rows to remove.
func (a *applier) isFirstSnapshot() bool {
	return a.progress.Copied == "" && !a.progress.Snapshot.Incremental
}

func (a *applier) beginSnapshot(snapshot mirrordb.Snapshot) {
	snapshot.Running = true
	if !snapshot.Incremental {
		snapshot.Refresh = a.progress.RefreshBegun // a full snapshot also completes a refresh that has begun
	}
	a.progress.Snapshot = snapshot
	if a.isFirstSnapshot() {
		a.queueCall(func() { a.writer.Empty(a.tables) })
	} else {
		a.queueCall(a.writer.ForgetSeen)
	}
}

// endSnapshot deletes the rows that a snapshot did not send, but only if the snapshot read every table. A snapshot of
// fewer tables may have been filtered, which its notifications would not say.
func (a *applier) endSnapshot(completed bool, origin mirrordb.Origin) error {
	snapshot, first, mode := a.progress.Snapshot, a.isFirstSnapshot(), a.mode()
	// A snapshot must have all the contract tables or none, since an empty table could show buyers too much.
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
		// Forget the log positions, since the source may have been restored from a backup.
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

// skipTo skips the records before an offset. The given refresh must then copy every row again.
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
