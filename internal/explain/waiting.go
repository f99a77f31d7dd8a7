package explain

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/producer"
	"tidelta/sql"
)

// maxWaiting keeps a report short when a feed has touched a whole family.
const maxWaiting = 10

// waiting finds the changes under way that can reach the entry: its own, its relatives', and
// those of the categories above it.
func (e *explainer) waiting(ctx context.Context, f *facts) ([]Reason, error) {
	names := map[event.Kind]map[int64]string{event.Product: {}, event.Category: {}}
	for _, row := range f.rows.Entries {
		names[event.Product][row.ID] = "its relative " + row.SKU
	}
	names[event.Product][f.id] = "it"
	for _, row := range f.rows.Hierarchy.Categories {
		names[event.Category][row.ID] = "the category " + row.Identifier
	}

	var reasons []Reason
	found := func(kind event.Kind, id int64, place string) {
		name := names[kind][id]
		if name == "" || name != "it" && len(reasons) >= maxWaiting {
			return
		}
		r := reason(Waiting, "a change to %s is waiting in %s", name, place)
		if r.Indirect = name != "it"; !slices.Contains(reasons, r) {
			reasons = append(reasons, r)
		}
	}
	// In the order that a change travels, so that one on the move is met.
	for _, table := range sql.DeltaTables {
		kind := event.Kind(table.Subject)
		changes, err := e.DB.WaitingChanges(ctx, table, slices.Collect(maps.Keys(names[kind])))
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
	spans, err := e.Kafka.Backlog(ctx, e.Kafka.ChangeTopics()...)
	if err != nil {
		return err
	}
	return e.Kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
		if change, err := producer.Decode(span.Topic, record); err == nil { // else it names no entry
			for _, id := range change.IDs {
				found(change.Kind, id, "the topic "+span.Topic.Name)
			}
		}
		return nil
	})
}
