package verify

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/producer"
	"tidelta/sql/state"
)

func (p *pass) judge(ctx context.Context) (err error) {
	wrong := p.suspects
	p.suspects = nil
	if len(wrong) > 0 && p.Settle != nil {
		wrong, err = p.confirm(ctx, wrong)
		if err != nil {
			return err
		}
	}
	if p.Repair && len(wrong) > 0 {
		err = p.repair(ctx, wrong)
	}
	for _, s := range wrong {
		p.report(s.Finding)
	}
	return err
}

func (p *pass) confirm(ctx context.Context, suspects []suspect) ([]suspect, error) {
	wrong, rechecked, err := p.confirmOnce(ctx, suspects)
	if err != nil || len(rechecked) == 0 {
		return wrong, err
	}
	// The sweep has just had these documents indexed again, which may have applied a missed change. So compare them with the
	// database once more. Further tries would not help, because the sweep's rechecks do not repair damage in the engine.
	stillWrong, stillRechecked, err := p.confirmOnce(ctx, rechecked)
	return slices.Concat(wrong, stillWrong, stillRechecked), err
}

// confirmOnce waits for pending changes to be indexed, and compares the suspect documents with the database again.
// A document that still differs is returned in `wrong` if no event for its id arrived meanwhile, or in `rechecked` if only
// the sweep's rechecks arrived. If any other event arrived, that event explains the difference, and the document is left out.
func (p *pass) confirmOnce(ctx context.Context, suspects []suspect) (wrong, rechecked []suspect, err error) {
	if err := p.Settle(ctx); err != nil {
		return nil, nil, err
	}
	topics := slices.DeleteFunc(p.Kafka.ChangeTopics(), func(t producer.Topic) bool { return t.Kind != suspects[0].kind })
	before, err := p.Kafka.Backlog(ctx, topics...)
	if err != nil {
		return nil, nil, err
	}
	differing, err := p.compareAgain(ctx, suspects)
	if err != nil || len(differing) == 0 {
		return nil, nil, err
	}
	if err := p.Settle(ctx); err != nil {
		return nil, nil, err
	}
	inFlight, err := p.namedSince(ctx, topics, before, sources(differing))
	if err != nil {
		return nil, nil, err
	}
	if err := p.dropStopped(ctx, inFlight, differing); err != nil {
		return nil, nil, err
	}
	// A change to a whole store produces no event, but marks its indexes as stale. So ignore indexes that have become stale.
	scope, err := p.readScope(ctx)
	for _, s := range differing {
		switch {
		case !scope.has(s.index):
		case s.unknownID || inFlight[s.source] == notNamed:
			wrong = append(wrong, s)
		case inFlight[s.source] == byRecheck:
			rechecked = append(rechecked, s)
		}
	}
	return wrong, rechecked, err
}

type naming int

const (
	notNamed naming = iota
	byRecheck
	byChange
)

// dropStopped deletes from inFlight the ids that are dead letters or that the brake withholds.
// The events for those ids wrote no documents, so they cannot explain why a document differs from the database.
func (p *pass) dropStopped(ctx context.Context, inFlight map[int64]naming, suspects []suspect) error {
	dead, err := state.DeadAmong(ctx, p.DB, suspects[0].kind, sources(suspects))
	if err != nil {
		return err
	}
	withheld, err := state.WithheldAmong(ctx, p.DB, suspects[0].kind, sources(suspects))
	for _, id := range slices.Concat(dead, withheld) {
		delete(inFlight, id)
	}
	return err
}

// namedSince finds which of the ids appear in Kafka events at or after the offsets in `then`. For each id found, it says
// whether the events were only rechecks or included a change. The ids must be sorted.
func (p *pass) namedSince(ctx context.Context, topics []producer.Topic, then []producer.Span, ids []int64) (map[int64]naming, error) {
	spans, err := p.Kafka.Retained(ctx, topics...)
	if err != nil {
		return nil, err
	}
	for i, span := range spans {
		if at := slices.IndexFunc(then, func(s producer.Span) bool { return s.Partition == span.Partition }); at >= 0 {
			spans[i].From = max(span.From, then[at].From)
		}
	}
	named := map[int64]naming{}
	note := func(e event.Event) {
		how := byChange
		if e.Cause.Traits().Rechecks {
			how = byRecheck
		}
		for _, id := range e.IDs {
			if _, found := slices.BinarySearch(ids, id); found {
				named[id] = max(named[id], how)
			}
		}
	}
	var live []event.Event
	err = p.Kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
		e, _ := p.Kafka.Decode(span.Topic, record) // a record that fails to decode gives an empty event, which is harmless
		note(e)
		if dependents.ReportedLive(e) {
			live = append(live, e)
		}
		return nil
	})
	if err != nil || len(live) == 0 {
		return named, err
	}
	// A live-lane event's closest dependents are rebuilt with it, and have no events of their own. So look those dependents up.
	kind := live[0].Kind
	nearSteps, _ := index.Of(kind).SplitSteps()
	near, err := dependents.Widen(ctx, p.DB, kind, nearSteps, live)
	for _, e := range near {
		note(e)
	}
	return named, err
}

// compareAgain returns the suspects that still differ. All suspects must have the same index type.
func (p *pass) compareAgain(ctx context.Context, suspects []suspect) (wrong []suspect, err error) {
	suspected := places(suspects)
	for ids := range slices.Chunk(sources(suspects), pageSize) {
		found, _, err := p.compare(ctx, suspects[0].kind, ids)
		if err != nil {
			return nil, err
		}
		wrong = append(wrong, slices.DeleteFunc(found, func(s suspect) bool { return !suspected[s.place] })...)
	}
	scope, err := p.readScope(ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range scope.stillUnknown(suspects) {
		stored, err := p.Engine.Get(ctx, s.index, []string{s.id})
		if err != nil {
			return nil, err
		}
		if stored[0].Source != nil {
			wrong = append(wrong, s)
		}
	}
	return wrong, nil
}

func sources(suspects []suspect) []int64 {
	var ids []int64
	for _, s := range suspects {
		if !s.unknownID {
			ids = append(ids, s.source)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
