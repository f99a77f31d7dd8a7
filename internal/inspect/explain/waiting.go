package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
)

// maxWaiting keeps a report short when a feed has touched a whole family.
const maxWaiting = 10

const itsAttachment = "its attachment"

// waiting finds the changes under way that can reach the entry: its own, its relatives', its
// attachments', and those of the categories above it.
func (e *explainer) waiting(ctx context.Context, f *facts) ([]Reason, error) {
	names := map[event.Kind]map[int64]string{index.Product: {}, index.Category: {}, event.Attachment: {}}
	for _, row := range f.rows.Entries {
		names[index.Product][row.ID] = "its relative " + row.SKU
	}
	names[index.Product][f.id] = "it"
	for _, row := range f.rows.Hierarchy.Categories {
		names[index.Category][row.ID] = "the category " + row.Identifier
	}

	assets := changes.Question{Relation: changes.AssetsOfEntries, From: []int64{f.id}}
	if err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return changes.Follow(ctx, snap, &assets) }); err != nil {
		return nil, err
	}
	for _, reach := range assets.Reached {
		for _, id := range reach.IDs {
			names[event.Attachment][id] = itsAttachment
		}
	}

	var reasons []Reason
	found := func(kind event.Kind, id int64, place string) {
		name := names[kind][id]
		own := name == "it" || name == itsAttachment
		if name == "" || !own && len(reasons) >= maxWaiting {
			return
		}
		r := reason(Waiting, "a change to %s is waiting in %s", name, place)
		if r.Indirect = !own; !slices.Contains(reasons, r) {
			reasons = append(reasons, r)
		}
	}
	// In the order that a change travels, so that one on the move is met.
	for _, table := range shop.DeltaTables {
		kind := event.Kind(table.Subject)
		changes, err := changes.WaitingChanges(ctx, e.DB, table, slices.Collect(maps.Keys(names[kind])))
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			found(kind, change.ID, change.Place)
		}
	}
	if err := e.readTopics(ctx, found); err != nil {
		e.warn(fmt.Errorf("changes may be waiting in Kafka, whose backlog could not be read through: %w", err))
	}
	return reasons, nil
}

func (e *explainer) readTopics(ctx context.Context, found func(event.Kind, int64, string)) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	spans, err := e.Kafka.Backlog(ctx, append(e.Kafka.ChangeTopics(), e.Kafka.AttachmentTopic())...)
	if err != nil {
		return err
	}
	return e.Kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
		change, err := e.Kafka.Decode(span.Topic, record) // what is not an event names no entry
		routine := change.Kind == event.Attachment && change.Cause.Traits().Routine && change.Run == ""
		if err == nil && !routine {
			for _, id := range change.IDs {
				found(change.Kind, id, "the topic "+span.Topic.Name)
			}
		}
		return nil
	})
}
