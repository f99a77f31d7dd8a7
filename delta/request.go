package delta

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// MaxReindex is the most part numbers that one `tidelta reindex` accepts. More would clog the live lane.
const MaxReindex = 10_000

// Reindex queues the entries with these part numbers for indexing, and returns how many there are.
// If any part number is unknown, it fails and queues nothing.
func Reindex(ctx context.Context, db *sql.DB, partNumbers []string) (int, error) {
	if len(partNumbers) > MaxReindex {
		return 0, fmt.Errorf("%d part numbers are more than the %d that reindex takes: use `tidelta rebuild`", len(partNumbers), MaxReindex)
	}
	entries, err := shop.EntriesNamed(ctx, db, partNumbers)
	if err != nil {
		return 0, err
	}
	var ids []int64
	known := map[string]bool{}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
		known[entry.PartNumber] = true
	}
	if unknown := slices.DeleteFunc(slices.Clone(partNumbers), func(p string) bool { return known[p] }); len(unknown) > 0 {
		return 0, fmt.Errorf("no entry has the part number %q, so nothing was reindexed", unknown)
	}
	return len(ids), changes.Report(ctx, db, shop.SubjectEntry, ids, event.Update, event.CauseRequest)
}

// Republish reads the events that were published after `since`, and sends their ids to the bulk lane. It returns the event count.
func Republish(ctx context.Context, db *sql.DB, kafka *producer.Producer, since time.Time) (events int, err error) {
	now, err := db.Now(ctx)
	if err != nil {
		return 0, err
	}
	spans, err := kafka.Since(ctx, since, kafka.ChangeTopics()...)
	if err != nil {
		return 0, err
	}
	if err := checkRetained(ctx, db, kafka, since, spans); err != nil {
		return 0, err
	}

	const gatherIDs = 100 * event.PageSize // ids to collect before publishing: enough to remove most duplicates, in little memory
	gathered := map[republishing][]int64{}
	flush := func(as republishing) error {
		slices.Sort(gathered[as])
		whole := event.Event{
			Kind: as.kind, IDs: slices.Compact(gathered[as]), Action: as.action, Changed: as.changed,
			Cause: event.CauseRequest, TakenAt: now, Lane: event.Bulk,
		}
		delete(gathered, as)
		return kafka.Publish(ctx, whole.Pages(event.PageSize))
	}
	err = kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
		e, err := kafka.Decode(span.Topic, record)
		if err != nil {
			// Skip an undecodable record: it is already a dead letter. But fail if it is a valid event from a newer
			// version of tidelta, because skipping it would lose a change.
			return state.RefuseNewerEvent(ctx, db, err)
		}
		events++
		as := republishingOf(e)
		gathered[as] = append(gathered[as], e.IDs...)
		if len(gathered[as]) < gatherIDs {
			return nil
		}
		return flush(as)
	})
	for as := range gathered {
		if err == nil {
			err = flush(as)
		}
	}
	return events, err
}

type republishing struct {
	kind    event.Kind
	action  event.Action
	changed string
}

// republishingOf chooses how to republish an event. A change reported in the live lane becomes an Update, which also indexes its
// dependents. Those dependents were first indexed together with the change, so they have no events of their own to republish.
func republishingOf(e event.Event) republishing {
	if dependents.ReportedLive(e) && index.Of(e.Kind) != nil {
		return republishing{e.Kind, event.Update, e.Changed}
	}
	return republishing{kind: e.Kind, action: event.Build}
}

// checkRetained fails if Kafka may have deleted an event that was published after `since`.
// The `wanted` argument has each partition's range of offsets to republish.
func checkRetained(ctx context.Context, db *sql.DB, kafka *producer.Producer, since time.Time, wanted []producer.Span) error {
	refuse := func(topic, why string) error {
		return fmt.Errorf("%s is older than the topics hold (%s %s): use `tidelta rebuild` instead", since.UTC().Format(time.RFC3339), topic, why)
	}
	known, err := state.Topics(ctx, db)
	if err != nil {
		return err
	}
	for _, topic := range kafka.ChangeTopics() {
		kept, err := kafka.Retention(ctx, topic)
		if err != nil {
			return err
		}
		retained, err := kafka.Retained(ctx, topic)
		if err != nil {
			return err
		}
		var record state.KnownTopic
		if i := slices.IndexFunc(known, func(k state.KnownTopic) bool { return k.Name == topic.Name }); i >= 0 {
			record = known[i]
		}
		// If the records to republish start at the oldest one that Kafka still has, Kafka may have deleted others that we need.
		startsAtCut := func(span producer.Span) bool {
			return span.From > 0 && slices.ContainsFunc(wanted, func(w producer.Span) bool { return w.Partition == span.Partition && w.From == span.From })
		}
		onlyAged := !kept.BySize && kept.Age >= 0 && time.Since(record.Since) > kept.Age
		switch {
		case kept.Age >= 0 && time.Since(since) > kept.Age:
			return refuse(topic.Name, "keeps events for "+kept.Age.String())
		case record.Recreated && record.Since.After(since):
			return refuse(topic.Name, "was recreated after that")
		case !onlyAged && slices.ContainsFunc(retained, startsAtCut):
			return refuse(topic.Name, "has been trimmed")
		}
	}
	return nil
}
