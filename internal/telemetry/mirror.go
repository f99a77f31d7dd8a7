package telemetry

import (
	"cmp"
	"context"

	"tidelta/sql/mirrordb"
)

var (
	mirrorStopped    = gauge("tidelta_mirror_stopped", "Whether the mirror has stopped at records that it cannot trust.")
	mirrorIncomplete = gauge("tidelta_mirror_incomplete", "Whether the mirror needs a snapshot to equal its source.")
	mirrorSnapshot   = gauge("tidelta_mirror_snapshot_progress_ratio", "The share of its tables that the source's snapshot under way has read, or 0.")
	mirrorRows       = gauge("tidelta_mirror_snapshot_rows", "The rows that the source's snapshot under way has brought, or 0.")
	mirrorDelay      = gauge("tidelta_mirror_delay_seconds", "How far the mirror is behind its source.")
	mirrorSilence    = gauge("tidelta_mirror_silence_seconds", "How long the connector has sent nothing.")
	mirrorUnread     = gauge("tidelta_mirror_unread_records", "Records on the source topic that the mirror has not read.")
)

// readMirror gives zeros if the database is no mirror.
func (g *gauges) readMirror(ctx context.Context, s *samples) error {
	found, err := mirrordb.ReadStatus(ctx, g.db)
	if err != nil {
		return err
	}
	status := cmp.Or(found, &mirrordb.Status{Ready: true})
	snapshot := cmp.Or(status.Snapshot, &mirrordb.SnapshotStatus{})
	s.add(mirrorStopped, number(status.Stopped))
	s.add(mirrorIncomplete, number(status.Incomplete || !status.Ready))
	s.add(mirrorSnapshot, float64(snapshot.TablesDone)/float64(max(snapshot.Tables, 1)))
	s.add(mirrorRows, float64(snapshot.Rows))
	s.add(mirrorDelay, status.DelaySeconds)
	s.add(mirrorSilence, status.SilenceSeconds)
	s.add(mirrorUnread, float64(status.UnreadRecords))
	return nil
}
