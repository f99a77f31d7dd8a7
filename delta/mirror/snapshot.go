package mirror

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/delta/mirror/debezium"
	"tidelta/sql/mirrordb"
	"tidelta/sql/shop"
)

// heard counts the connector's notifications, from which we tell whether it still works on a signal.
type heard struct {
	starts   int // the times that the connector has started to stream
	progress int // its notifications about incremental snapshots
}

// takeNotification follows what the connector says of its starts and its snapshots.
func (a *applier) takeNotification(m *debezium.Message, record *kgo.Record) error {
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
		a.progress.Replaying = true
		if a.heard.starts++; !a.progress.Snapshot.Incremental {
			a.progress.Snapshot = mirrordb.Snapshot{} // only an incremental snapshot outlives a restart
			a.then(a.writer.ForgetNoted)
			a.endLaterSnapshot()
		}
	case m.Type == debezium.Started:
		a.beginLaterSnapshot(record)
		// A snapshot that starts again after a crash counts from nothing, since rows of its first try may have been deleted.
		a.beginSnapshot(mirrordb.Snapshot{})
	case m.Type == debezium.Completed:
		a.heard.starts++
	}

	snapshot := &a.progress.Snapshot
	if !snapshot.Running || snapshot.Incremental != incremental {
		return nil
	}
	switch m.Type {
	case debezium.Resolved:
		snapshot.Tables = max(snapshot.Tables, len(m.Details.Tables()))
	case debezium.TableScanned:
		// This may come before the table's last row.
		table, whole := m.Details.Scan()
		snapshot.Scanned = slices.DeleteFunc(slices.Clone(snapshot.Scanned), func(name string) bool { return name == table })
		if whole {
			snapshot.Scanned = append(snapshot.Scanned, table)
		} else {
			snapshot.Failed = append(snapshot.Failed, table)
		}
	case debezium.Completed, debezium.Aborted:
		if err := a.endSnapshot(m.Type == debezium.Completed, mirrordb.Origin{Transaction: -1, Committed: record.Timestamp}); err != nil {
			return err
		}
		a.endLaterSnapshot()
	}
	return nil
}

// laterSnapshot is the id of the transaction that holds an initial or blocking snapshot of a mirror that is in use, or
// all from a stop to the end of the refresh that follows it. A snapshot brings one table after another, so committing
// a part of it would show parts of the source's transactions.
const laterSnapshot = "snapshot"

func (a *applier) isInLaterSnapshot() bool {
	return (a.progress.Snapshot.Blocking() || a.progress.PassedOver) && a.progress.Copied != ""
}

// beginLaterSnapshot opens its transaction at a record, unless another is open, which the snapshot then joins.
func (a *applier) beginLaterSnapshot(record *kgo.Record) {
	if a.progress.Copied != "" && a.current.id == "" {
		origin := mirrordb.Origin{Transaction: -1, Committed: record.Timestamp}
		a.current = transaction{id: laterSnapshot, origin: origin, progress: a.progress.Clone(), steps: len(a.steps)}
	}
}

func (a *applier) endLaterSnapshot() {
	if a.current.id == laterSnapshot {
		a.endTransaction()
	}
}

// followSignal records the outcome of an incremental snapshot, which bears the id of the last signal that asked for it.
func (a *applier) followSignal(m *debezium.Message) error {
	a.heard.progress++
	signal := &a.progress.Signal
	switch m.Type {
	case debezium.Started:
		// If a refresh is under way, we keep the keys that it has noted: it may be halfway through a table.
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
		// The last row that such a snapshot adds to the signal table is certainly new. If we took that for a replay,
		// we are dropping every other new change too.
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

// unlessChangesFlow returns the error of a snapshot's row, except for a misfit in a snapshot during which changes flow.
// The mirror lacked that row before, so a stop would not bring it, and would hold up every takedown. A refresh fails instead.
func (a *applier) unlessChangesFlow(err error) error {
	p := &a.progress
	if !isMisfit(err) || p.Copied == "" || a.isInLaterSnapshot() {
		return err
	}
	p.Incomplete = err.Error() + thenRefresh
	if p.Snapshot.Running {
		p.Snapshot.Misfit = err.Error()
	}
	return nil
}

// isFirstSnapshot reports whether the snapshot under way began on empty tables, so that it leaves nothing to remove.
func (a *applier) isFirstSnapshot() bool {
	return a.progress.Copied == "" && !a.progress.Snapshot.Incremental
}

func (a *applier) beginSnapshot(snapshot mirrordb.Snapshot) {
	snapshot.Running = true
	if !snapshot.Incremental {
		snapshot.Refresh = a.progress.RefreshBegun // if it has every table, it also does the work of a refresh that has begun
	}
	if a.progress.Snapshot = snapshot; a.isFirstSnapshot() {
		a.then(func() { a.writer.Empty(a.tables) })
	} else {
		a.then(a.writer.ForgetNoted)
	}
}

// endSnapshot removes the rows that a snapshot did not bring, but only if it read every table. A snapshot of
// fewer tables may have been filtered, and its notifications would not say so.
func (a *applier) endSnapshot(completed bool, origin mirrordb.Origin) error {
	snapshot, first, mode := a.progress.Snapshot, a.isFirstSnapshot(), a.mode()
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
		if snapshot.Incremental && a.isInLaterSnapshot() {
			return lack
		}
		a.then(a.writer.ForgetNoted)
		if snapshot.Incremental || first && completed {
			a.progress.Incomplete = cmp.Or(snapshot.Misfit, lack.Error()) + thenRefresh
		}
		if snapshot.Incremental {
			a.progress.RefreshEnded = snapshot.Refresh
		}
		return nil
	}

	a.progress.PassedOver = false
	a.then(func() {
		for _, name := range a.tables.Names() {
			if !first && slices.Contains(snapshot.Scanned, name) {
				a.writer.RemoveUnnoted(a.tables[name], origin, mode)
			}
		}
		if a.writer.ForgetNoted(); !mode.Report {
			a.writer.Analyze(a.tables)
		}
	})
	if !snapshot.Incremental {
		// The connector starts afresh, perhaps on a restored database.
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

// skipTo passes over the records before an offset, which a refresh must then make up for.
func (a *applier) skipTo(topicID string, offset, refresh int64) {
	p := &a.progress
	if p.Signal.LooksOld {
		p.Logs = nil
	}
	p.TopicID, p.Next, p.RefreshBegun, p.RefreshEnded = topicID, offset, refresh, refresh-1
	p.Snapshot, p.Signal = mirrordb.Snapshot{}, mirrordb.Signal{}
	p.PassedOver, p.Incomplete = true, "it has passed over records: run `tidelta mirror refresh`"
	a.health.Stopped, a.dirty = "", true
}
