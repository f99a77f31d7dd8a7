package mirror

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/delta/mirror/debezium"
	"tidelta/producer"
	"tidelta/sql/mirrordb"
	"tidelta/sql/state"
)

const (
	// tickInterval is how often we check whether `wait` or `mirror refresh` has asked for something.
	tickInterval   = 100 * time.Millisecond
	healthInterval = time.Second
	topicInterval  = 5 * time.Second
	// A transaction for which no END is promised counts as whole after this long a silence.
	silenceEnds = 2 * time.Second
	// fetchBytes counts compressed bytes. A connector's records are so alike that they unpack to many times as much.
	fetchBytes = 512 << 10
)

// session applies the source topic from the last commit, until something fails.
type session struct {
	*Mirror
	*applier
	signals signals
	client  *kgo.Client
	topic   producer.SourceTopic
	end     int64 // the topic's end, as last seen
	read    int64 // the offset after the last record that was fetched

	caughtUp                        bool // the session has read to the topic's end at least once
	lastRecord, lastTick, lastCheck time.Time
	noted                           mirrordb.Health
	notedAt                         time.Time
}

// open starts a session. If skipFor is the number of a refresh, it passes over all that the topic
// holds, since that refresh will bring every row anew.
func (m *Mirror) open(ctx context.Context, skipFor int64) (_ *session, err error) {
	s := &session{Mirror: m, lastRecord: time.Now()}
	if s.topic, err = m.Kafka.EnsureMirrorTopics(ctx); err != nil {
		return nil, err
	}
	var start int64
	if start, s.end, err = m.Kafka.SourceOffsets(ctx); err != nil {
		return nil, err
	}
	if s.applier, err = newApplier(ctx, m.DB, m.tables); err != nil {
		return nil, err
	}
	if skipFor > 0 {
		s.skipTo(s.topic.ID, s.end, skipFor)
	} else if s.progress.Next == 0 {
		s.progress.TopicID = s.topic.ID
	}
	s.read = s.progress.Next
	if skipFor == 0 && start <= s.read && s.read <= s.end {
		s.read = max(start, s.read-doublesWindow) // the records to come may be doubles of the last that were applied
	}
	s.signals = signals{Mirror: m, applier: s.applier}
	// The empty commit shows that we can write, and shuts out a former leader.
	if err = s.commit(ctx); err == nil {
		s.client, err = m.Kafka.NewClient(
			kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{s.topic.Name: {0: kgo.NewOffset().At(s.read)}}),
			kgo.ConsumeResetOffset(kgo.NoResetOffset()), // the default would skip a gap in silence
			kgo.FetchMaxBytes(fetchBytes),
			kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	}
	if err != nil {
		s.writer.Close(ctx)
		return nil, err
	}
	return s, nil
}

func (s *session) close(ctx context.Context) {
	s.client.Close()
	s.writer.Close(ctx)
}

// follow returns only with an error.
func (s *session) follow(ctx context.Context) error {
	if s.Kafka.SourceIsCompacted(ctx) {
		return &debezium.SettingError{Found: s.topic.Name + " is compacted, which tears transactions", Mend: "set its cleanup.policy to delete"}
	}
	s.beforeCommit = s.checkTopic
	err := s.checkTopic(ctx)
	for err == nil {
		if err = s.poll(ctx); err == nil && time.Since(s.lastTick) >= tickInterval {
			err = s.tick(ctx)
		}
	}
	return err
}

// poll applies the records that come within a tick.
func (s *session) poll(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, tickInterval)
	fetches := s.client.PollFetches(waiting)
	cancel()
	switch err := fetches.Err(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.read >= s.progress.Next && errors.Is(err, kerr.OffsetOutOfRange) || errors.As(err, new(*kgo.ErrDataLoss)):
		return &debezium.SettingError{
			Found: fmt.Sprintf("%s no longer holds offset %d, so changes are lost", s.topic.Name, s.progress.Next),
			Mend:  "raise its retention.ms and retention.bytes if tidelta was down for longer than they allow"}
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return producer.Describe("cannot read the Kafka topic "+s.topic.Name, err)
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) { s.end = max(s.end, p.LastStableOffset) })
	for record := range fetches.RecordsAll() {
		s.read = record.Offset + 1
		if record.Offset < s.progress.Next {
			s.doubles.meet(record.Value)
			continue
		}
		if err := s.take(ctx, record); err != nil {
			return err
		}
		s.lastRecord = time.Now()
	}
	if s.progress.Next >= s.end {
		s.caughtUp, s.health.Stopped = true, ""
		if !s.current.announced && time.Since(s.lastRecord) > silenceEnds {
			s.endTransaction()
		}
	}
	changedAt := s.changedAt
	err := s.commit(ctx)
	if s.changedAt != changedAt {
		s.Wake(state.Poller)
	}
	return err
}

// checkTopic comes before each commit, since with a second partition we would hold only a part of a transaction.
func (s *session) checkTopic(ctx context.Context) (err error) {
	if s.topic, err = s.Kafka.EnsureMirrorTopics(ctx); err != nil {
		return err
	}
	s.lastCheck = time.Now()
	switch {
	case s.topic.Partitions > 1:
		return &debezium.SettingError{
			Found: fmt.Sprintf("%s has %d partitions, and only one keeps changes in order", s.topic.Name, s.topic.Partitions),
			Mend:  "delete the topic, so that tidelta makes it again with one partition"}
	case s.topic.ID != s.progress.TopicID && s.progress.Next == 0:
		return errors.New("the source topic was made anew")
	case s.topic.ID != s.progress.TopicID:
		return &debezium.SettingError{Found: s.topic.Name + " was deleted and made anew, so changes may be lost", Mend: "see that the connector runs"}
	}
	return nil
}

// tick does the work that goes by the clock: it checks the topic, sends signals and stores the mirror's health.
func (s *session) tick(ctx context.Context) error {
	s.lastTick = time.Now()
	if time.Since(s.lastCheck) > topicInterval {
		if err := s.checkTopic(ctx); err != nil {
			return err
		}
	}
	if s.spilled {
		if err := s.writer.KeepOpen(ctx); err != nil {
			return err
		}
	}
	// Before we have caught up, the answer to a former leader's signal may still be unread.
	if s.caughtUp {
		if err := s.signals.attend(ctx); err != nil {
			return err
		}
	}
	s.health.Snapshot, s.health.Unread = mirrordb.SnapshotStatus{}, max(0, s.end-s.progress.Next)
	if s.isInLaterSnapshot() {
		s.health.Snapshot = s.progress.Snapshot.Status()
	}
	if s.health == s.noted && !s.notedAt.IsZero() || time.Since(s.notedAt) < healthInterval {
		return nil
	}
	s.noted, s.notedAt = s.health, time.Now()
	return mirrordb.NoteHealth(ctx, s.DB, s.health)
}
