package telemetry

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/producer"
	"tidelta/sql/changes"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

func (g *gauges) readDatabase(ctx context.Context, s *samples) error {
	installation, err := state.ReadInstallation(ctx, g.db, g.env)
	if err != nil {
		return err
	}
	alive, instancesErr := state.Instances(ctx, g.db)
	dead, deadErr := state.CountDeadLetters(ctx, g.db)
	healing, healingErr := state.ReadHealing(ctx, g.db)
	open, openErr := state.UnfinishedRuns(ctx, g.db)
	failed, failedErr := state.RebuildFailed(ctx, g.db)
	if err := cmp.Or(instancesErr, deadErr, healingErr, openErr, failedErr); err != nil {
		return err
	}
	s.add("tidelta_paused", number(installation.Paused()), "Whether indexing is paused.")
	for _, role := range state.Roles {
		lacksRole := func(i state.Instance) bool { return !slices.Contains(i.Roles, role) }
		s.add("tidelta_instances", float64(len(slices.DeleteFunc(slices.Clone(alive), lacksRole))), "Running instances that have a role.", "role", string(role))
	}
	s.add("tidelta_dead_letters", float64(dead), "Records that are set aside.")
	s.add("tidelta_drift_healed_total", float64(healing.Healed), "Documents that healing has found wrong and repaired, on any instance.")
	s.add("tidelta_rebuild_running", number(len(open) > 0), "Whether a rebuild or a rollback is under way or queued.")
	s.add("tidelta_rebuild_failed", number(failed), "Whether the latest rebuild failed, with no rollback done since.")
	done := 0.0
	if len(open) > 0 && open[0].Total > 0 {
		done = min(1, float64(open[0].Done)/float64(open[0].Total))
	}
	s.add("tidelta_rebuild_progress_ratio", done, "The share of its ids that the run under way has replayed, or 0.")
	return cmp.Or(g.readBrake(ctx, s), g.readMirror(ctx, s), g.readSweep(ctx, s), g.readBacklog(ctx, s))
}

func (g *gauges) readBacklog(ctx context.Context, s *samples) error {
	outbox, outboxErr := changes.WaitingInOutbox(ctx, g.db)
	deltas, deltasErr := changes.WaitingInDeltas(ctx, g.db)
	now, nowErr := g.db.Now(ctx)
	if err := cmp.Or(outboxErr, deltasErr, nowErr); err != nil {
		return err
	}
	for place, waiting := range map[string]changes.Waiting{"outbox": outbox, "deltas": deltas} {
		s.add("tidelta_waiting_changes", float64(waiting.Count), "Changed ids that have not reached Kafka.", "place", place)
		s.addOldest(place, max(0, now.Sub(*cmp.Or(waiting.Oldest, &now))))
	}
	return nil
}

func (g *gauges) readBrake(ctx context.Context, s *samples) error {
	holds, holdsErr := state.Holds(ctx, g.db)
	shares, sharesErr := state.HarmedShares(ctx, g.db)
	if err := cmp.Or(holdsErr, sharesErr); err != nil {
		return err
	}
	var total state.Harm
	for _, hold := range holds {
		total.Vanished += hold.Harm.Vanished
		total.Hidden += hold.Harm.Hidden
		total.Unpriced += hold.Harm.Unpriced
	}
	s.add("tidelta_brake_held", float64(len(holds)), "Stores that the brake holds.")
	for harm, entries := range map[string]int64{"vanished": total.Vanished, "hidden": total.Hidden, "unpriced": total.Unpriced} {
		s.add("tidelta_brake_harmed_entries", float64(entries), "Displayable entries of the held stores that would be harmed.", "harm", harm)
	}
	var worst float64
	if len(shares) > 0 {
		worst = shares[0].Share
	}
	s.add("tidelta_brake_harmed_ratio", worst, "The largest share of a store that the database harms, against that store at its best in the last 12 hours.")
	return nil
}

// The mirror's gauges are all zero if the database is not a mirror.
func (g *gauges) readMirror(ctx context.Context, s *samples) error {
	found, err := mirrordb.ReadStatus(ctx, g.db)
	if err != nil {
		return err
	}
	status := cmp.Or(found, &mirrordb.Status{Ready: true})
	snapshot := cmp.Or(status.Snapshot, &mirrordb.SnapshotStatus{})
	progress := float64(snapshot.TablesDone) / float64(max(snapshot.Tables, 1))
	s.add("tidelta_mirror_stopped", number(status.Stopped), "Whether the mirror has stopped at records that it cannot trust.")
	s.add("tidelta_mirror_incomplete", number(status.Incomplete || !status.Ready), "Whether the mirror needs a snapshot to equal its source.")
	s.add("tidelta_mirror_snapshot_progress_ratio", progress, "The share of its tables that the source's snapshot under way has read, or 0.")
	s.add("tidelta_mirror_snapshot_rows", float64(snapshot.Rows), "The rows that the source's snapshot under way has brought, or 0.")
	s.add("tidelta_mirror_delay_seconds", status.DelaySeconds, "How far the mirror is behind its source.")
	s.add("tidelta_mirror_silence_seconds", status.SilenceSeconds, "How long the connector has sent nothing.")
	s.add("tidelta_mirror_unread_records", float64(status.UnreadRecords), "Records on the source topic that the mirror has not read.")
	return nil
}

func (g *gauges) readSweep(ctx context.Context, s *samples) error {
	behind, err := changes.ReadSweepBehind(ctx, g.db)
	if err == nil {
		s.add("tidelta_sweep_behind_seconds", behind.Seconds, "How long ago the sweep noticed the oldest write that it has not got through, or 0.")
	}
	return err
}

// waitingSince returns when an event's change was made. That time is unknown, and zero is returned, if the sweep found the change.
func waitingSince(e event.Event) time.Time {
	if j := journey(e); j.Basis != event.FromLastScan {
		return j.Began
	}
	return time.Time{}
}

// readKafka finds the age of each lane's oldest waiting change by reading the first uncommitted event of each partition.
func (g *gauges) readKafka(ctx context.Context, s *samples) error {
	spans, err := g.kafka.Backlog(ctx, g.kafka.Topics()...)
	if err != nil {
		return err
	}
	behind := map[producer.Topic]int64{}
	var heads []producer.Span
	for _, span := range spans {
		behind[span.Topic] += span.Len()
		if slices.Contains(g.kafka.ChangeTopics(), span.Topic) {
			span.To = min(span.To, span.From+1)
			heads = append(heads, span)
		}
	}
	for topic, events := range behind {
		s.add("tidelta_lag_events", float64(events), "Events that a topic's consumers have not committed.",
			"type", cmp.Or(string(topic.Kind), "all"), "lane", string(topic.Lane))
	}

	now, ages := g.clock.now(), map[event.Lane]time.Duration{event.Live: 0, event.Bulk: 0}
	err = g.kafka.Read(ctx, heads, func(span producer.Span, record *kgo.Record) error {
		if e, err := g.kafka.Decode(span.Topic, record); err == nil {
			ages[e.Lane] = max(ages[e.Lane], timeline{waitingSince(e), e.TakenAt, now}.ordered().total())
		}
		return nil
	})
	if err != nil {
		return err
	}
	for lane, age := range ages {
		s.addOldest(string(lane), age)
	}
	return nil
}

func (s *samples) addOldest(place string, age time.Duration) {
	s.add("tidelta_oldest_waiting_seconds", age.Seconds(), "The age of the oldest change that is not searchable yet, or 0.", "place", place)
}
