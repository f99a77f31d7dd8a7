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
)

const (
	// tickInterval is how often the mirror checks for requests from `tidelta wait` and `tidelta mirror refresh`.
	tickInterval = 100 * time.Millisecond
	// healthInterval limits writes of mirrordb.Health, which changes with every record.
	healthInterval = time.Second
	// topicInterval is how often an idle mirror runs checkTopic. A busy mirror runs it at each commit.
	topicInterval = 5 * time.Second
	// A transaction with no END record counts as complete once the topic is silent this long. A shorter wait could split one.
	silenceEnds = 2 * time.Second
	// fetchBytes is small because it counts a Kafka fetch's compressed bytes, and the records unpack to many times that size.
	fetchBytes = 512 << 10
)

// A session applies the source topic from the last committed offset until something fails.
type session struct {
	*Mirror
	*applier
	signals signals
	client  *kgo.Client
	topic   producer.SourceTopic
	end     int64 // the topic's end offset, as last seen
	fetched int64 // the offset after the last record that was fetched

	caughtUp                        bool // the session has read to the topic's end at least once
	lastRecord, lastTick, lastCheck time.Time
	savedHealth                     mirrordb.Health
	savedAt                         time.Time
}

// open starts a session. If skipFor is not 0, it is the number of a pending refresh. The session then skips the topic's
// existing records, since a refresh copies every row.
func (m *Mirror) open(ctx context.Context, skipFor int64) (*session, error) {
	topic, err := m.Kafka.EnsureMirrorTopics(ctx)
	if err != nil {
		return nil, err
	}
	start, end, err := m.Kafka.SourceOffsets(ctx)
	if err != nil {
		return nil, err
	}
	a, err := newApplier(ctx, m.DB, m.tables)
	if err != nil {
		return nil, err
	}
	s := &session{Mirror: m, applier: a, signals: signals{Mirror: m, applier: a}, topic: topic, end: end, lastRecord: time.Now()}
	if skipFor > 0 {
		s.skipTo(s.topic.ID, s.end, skipFor)
	} else if s.progress.Next == 0 {
		s.progress.TopicID = s.topic.ID
	}
	s.fetched = s.progress.Next
	if skipFor == 0 && start <= s.fetched && s.fetched <= s.end {
		s.fetched = max(start, s.fetched-duplicateWindow) // reread the last applied records, to notice if the connector repeats them
	}
	// This empty commit tests that the mirror is writable, and keeps the previous leader from committing any more.
	err = s.commit(ctx)
	if err == nil {
		s.client, err = m.Kafka.NewClient(
			kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{s.topic.Name: {0: kgo.NewOffset().At(s.fetched)}}),
			kgo.ConsumeResetOffset(kgo.NoResetOffset()), // by default, the client would silently skip records that Kafka has deleted
			kgo.FetchMaxBytes(fetchBytes),
			kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
	}
	if err != nil {
		s.writer.Close(ctx)
		return nil, err
	}
	return s, nil
}

func (s *session) run(ctx context.Context) error {
	defer s.writer.Close(ctx)
	defer s.client.Close()
	if s.Kafka.SourceIsCompacted(ctx) {
		return &debezium.SettingError{Found: s.topic.Name + " is compacted, which tears transactions", Mend: "set its cleanup.policy to delete"}
	}
	s.beforeCommit = s.checkTopic
	err := s.checkTopic(ctx)
	for err == nil {
		err = s.poll(ctx)
		if err == nil && time.Since(s.lastTick) >= tickInterval {
			err = s.tick(ctx)
		}
	}
	return err
}

func (s *session) poll(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, tickInterval)
	fetches := s.client.PollFetches(waiting)
	cancel()
	switch err := fetches.Err(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.fetched >= s.progress.Next && errors.Is(err, kerr.OffsetOutOfRange) || errors.As(err, new(*kgo.ErrDataLoss)):
		return &debezium.SettingError{
			Found: fmt.Sprintf("%s no longer holds offset %d, so changes are lost", s.topic.Name, s.progress.Next),
			Mend:  "raise its retention.ms and retention.bytes if tidelta was down for longer than they allow"}
	case err != nil && !errors.Is(err, context.DeadlineExceeded):
		return producer.Describe("cannot read the Kafka topic "+s.topic.Name, err)
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) { s.end = max(s.end, p.LastStableOffset) })
	for record := range fetches.RecordsAll() {
		s.fetched = record.Offset + 1
		if record.Offset < s.progress.Next {
			s.duplicates.isRepeat(record.Value)
			continue
		}
		if err := s.handle(ctx, record); err != nil {
			return err
		}
		s.lastRecord = time.Now()
	}
	if s.progress.Next >= s.end {
		s.caughtUp, s.health.Stopped = true, ""
		if !s.current.endFollows && time.Since(s.lastRecord) > silenceEnds {
			s.endTransaction()
		}
	}
	changedAt := s.changedAt
	err := s.commit(ctx)
	if s.changedAt != changedAt {
		s.Reported.Ring()
	}
	return err
}

// checkTopic runs before each commit. If the topic had gained a second partition, the mirror could commit part of a transaction.
func (s *session) checkTopic(ctx context.Context) (err error) {
	s.topic, err = s.Kafka.EnsureMirrorTopics(ctx)
	if err != nil {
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
	// Read the whole topic before sending Debezium a signal. The previous leader may have sent one whose answer is still unread,
	// and Debezium merges signals that overlap.
	if s.caughtUp {
		if err := s.signals.advance(ctx); err != nil {
			return err
		}
	}
	s.health.Unread = max(0, s.end-s.progress.Next)
	s.health.Snapshot = mirrordb.SnapshotStatus{}
	if s.isInAtomicSnapshot() {
		s.health.Snapshot = s.progress.Snapshot.Status()
	}
	if s.health == s.savedHealth && !s.savedAt.IsZero() || time.Since(s.savedAt) < healthInterval {
		return nil
	}
	s.savedHealth, s.savedAt = s.health, time.Now()
	return mirrordb.SaveHealth(ctx, s.DB, s.health)
}
