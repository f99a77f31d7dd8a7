package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/inspect/status"
	"tidelta/internal/words"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// maxWaiting limits how many changes to related rows are listed, since one feed may change every member of a large family.
const maxWaiting = 10

const itself, itsAttachment = "it", "its attachment"

// A queue collects the changes that are not indexed yet and that can affect the entry or category being explained.
type queue struct {
	// related maps each id that can affect the entry to its description, such as "its URL".
	related map[event.Kind]map[int64]string
	reasons Reasons
	// inDatabase is true if a change is still in a delta table or the outbox.
	inDatabase bool
	// arrived has, for each Kafka topic, the time at which the first waiting change to a related id was published.
	arrived map[producer.Topic]time.Time
}

func (e *explainer) waiting(ctx context.Context, f *facts) (Reasons, error) {
	q := &queue{arrived: map[producer.Topic]time.Time{}}
	// Check each place in the order in which a change passes through it: database, Kafka, brake.
	// A change that moves on meanwhile is then still found.
	for _, step := range []func(context.Context, *facts, *queue) error{e.findRelated, e.readDatabase, e.readTopics, e.readBrake, e.findObstacles} {
		if err := step(ctx, f, q); err != nil {
			return nil, err
		}
	}
	return q.reasons, nil
}

func (e *explainer) findRelated(ctx context.Context, f *facts, q *queue) error {
	q.related = map[event.Kind]map[int64]string{index.Product: {}, index.Category: {}, index.Attribute: {}, index.URL: {}, event.Attachment: {}}
	for _, row := range f.rows.Entries {
		q.related[index.Product][row.ID] = "its relative " + row.SKU
	}
	for _, link := range f.hierarchy.Links {
		q.related[index.Category][link.Child] = "the category " + f.names.of(index.Category, link.Child)
	}
	for _, row := range f.rows.Assignments {
		q.related[index.Attribute][row.Attribute] = "one of its attributes"
	}
	for _, urls := range f.urls {
		for _, url := range urls {
			q.related[index.URL][url.built.Source] = "its URL"
		}
	}
	follow := func(relation changes.Relation, kind event.Kind, description string) error {
		question := changes.Question{Relation: relation, From: []int64{f.ID}}
		err := e.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error { return changes.Follow(ctx, snap, &question) })
		for _, reach := range question.Reached {
			for _, id := range reach.IDs {
				q.related[kind][id] = description
			}
		}
		q.related[f.Kind][f.ID] = itself
		return err
	}
	if f.Kind == index.Category { // a category's document depends on its child categories, and on its entries' facets
		return cmp.Or(follow(changes.ChildrenOfCategories, index.Category, "a category below it"), follow(changes.EntriesOfCategories, index.Product, "one of its entries"))
	}
	return follow(changes.AssetsOfEntries, event.Attachment, itsAttachment)
}

func (q *queue) addChange(kind event.Kind, id int64, next, place string) {
	name := q.related[kind][id]
	r := Reason{Code: Waiting, Text: "a change to " + name + " is waiting to be " + next, Detail: "in " + place}
	r.Indirect = name != itself && name != itsAttachment
	if (!r.Indirect || len(q.reasons) < maxWaiting) && !slices.Contains(q.reasons, r) {
		q.reasons = append(q.reasons, r)
	}
}

func (e *explainer) readDatabase(ctx context.Context, _ *facts, q *queue) error {
	var searched []shop.Subject
	for _, table := range shop.DeltaTables {
		kind := event.Kind(table.Subject)
		waiting, err := changes.WaitingChanges(ctx, e.DB, table, slices.Collect(maps.Keys(q.related[kind])))
		if err != nil {
			return err
		}
		for _, change := range waiting {
			q.inDatabase = true
			q.addChange(kind, change.ID, "picked up", change.Place)
		}
		searched = append(searched, table.Subject)
	}
	// The outbox also has other keys, such as offer ids. Only the poller can tell which entries those keys affect.
	others, err := changes.SubjectsOtherThan(ctx, e.DB, searched)
	if len(others) > 0 {
		r := q.reasons.add(Waiting, "changes to other data, which may be its own, are waiting to be picked up")
		r.detail("in the outbox: %s", words.FirstFew(others, maxNamed))
		r.Indirect = true
		q.inDatabase = true
	}
	return err
}

func (e *explainer) readTopics(ctx context.Context, _ *facts, q *queue) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	spans, err := e.Kafka.Backlog(ctx, append(e.Kafka.ChangeTopics(), e.Kafka.AttachmentTopic())...)
	if err == nil {
		err = e.Kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
			change, err := e.Kafka.Decode(span.Topic, record)
			routine := change.Kind == event.Attachment && change.Cause.Traits().Routine && change.Run == ""
			for _, id := range change.IDs {
				if err == nil && !routine && q.related[change.Kind][id] != "" {
					q.addChange(change.Kind, id, "written", "the topic "+span.Topic.Name)
					q.arrived[span.Topic] = cmp.Or(q.arrived[span.Topic], change.PublishedAt())
				}
			}
			return nil
		})
	}
	if err != nil {
		e.warn(fmt.Errorf("changes may be waiting in Kafka, whose backlog could not be read through: %w", err))
	}
	return nil
}

func (e *explainer) readBrake(ctx context.Context, f *facts, q *queue) error {
	withheld, err := state.WithheldAmong(ctx, e.DB, f.Kind, []int64{f.ID})
	if err != nil {
		return err
	}
	holds, err := state.Holds(ctx, e.DB)
	for _, store := range f.stores {
		if state.HoldOf(holds, store.ID) != nil {
			r := q.reasons.add(Braked, "the brake holds %s, because too much of it would be hidden or lose its price: "+
				"mend the database, or go on with `tidelta resume --force --store %d`", store.Identifier, store.ID)
			r.Indirect, r.heldStore = len(withheld) == 0, store.ID
		}
	}
	return err
}

// excuseBrake marks a store's Braked reason as Indirect if the entry's documents in that store agree with the database.
// A later change may have brought those documents up to date, yet the brake lists the entry until the store is released.
func excuseBrake(reasons Reasons, s Store) {
	mayDiffer := slices.ContainsFunc(s.Documents, func(d Document) bool { return !d.Compared || d.Problem != "" })
	for i, r := range reasons {
		if r.Code == Braked && r.heldStore == s.ID && !mayDiffer {
			reasons[i].Indirect = true
		}
	}
}

func (e *explainer) findObstacles(ctx context.Context, _ *facts, q *queue) error {
	if !q.inDatabase && len(q.arrived) == 0 {
		return nil
	}
	instances, err := state.Instances(ctx, e.DB)
	if err != nil {
		return err
	}
	roles := []state.Role{state.RoleConsumers}
	if q.inDatabase {
		roles = append(roles, state.RolePoller)
	}
	obstacles := status.Obstacles(instances, roles...)
	rates, err := state.Rates(ctx, e.DB, status.StallAfter)
	for topic, since := range q.arrived {
		if len(obstacles) == 0 && status.IsStalled(topic, e.Now.Sub(since), rates) {
			obstacles = append(obstacles, "nothing has been written since "+moment(since)+": the search engine or the database may hang, see `tidelta status`")
		}
	}
	for _, obstacle := range obstacles {
		q.reasons.add(Blocked, "%s", obstacle)
	}
	return err
}
