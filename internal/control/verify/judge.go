package verify

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// judge reports and repairs the suspects that are truly wrong.
func (p *pass) judge(ctx context.Context) (err error) {
	wrong := p.suspects
	p.suspects = nil
	if len(wrong) > 0 && p.Settle != nil {
		if wrong, err = p.confirm(ctx, wrong); err != nil {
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

// confirm lets the changes in flight land, and compares again. Newer ones may be in flight by then,
// but each of those leads to an event that was not yet committed when that comparison began.
func (p *pass) confirm(ctx context.Context, suspects []suspect) ([]suspect, error) {
	if err := p.Settle(ctx); err != nil {
		return nil, err
	}
	topics := slices.DeleteFunc(p.Kafka.ChangeTopics(), func(t producer.Topic) bool { return t.Kind != suspects[0].kind })
	before, err := p.Kafka.Backlog(ctx, topics...)
	if err != nil {
		return nil, err
	}
	wrong, err := p.compareAgain(ctx, suspects)
	if err != nil || len(wrong) == 0 {
		return nil, err
	}
	if err := p.Settle(ctx); err != nil {
		return nil, err
	}
	inFlight, err := p.namedSince(ctx, topics, before, sources(wrong))
	if err != nil {
		return nil, err
	}
	dead, err := state.DeadAmong(ctx, p.DB, wrong[0].kind, sources(wrong))
	if err != nil {
		return nil, err
	}
	for _, id := range dead {
		delete(inFlight, id) // its event came to nothing
	}
	wrong = slices.DeleteFunc(wrong, func(s suspect) bool { return !s.unknownID && inFlight[s.source] })
	// A change to a whole store leads to no event, but has by now put its indexes out of scope.
	s, err := p.readScope(ctx)
	return slices.DeleteFunc(wrong, func(found suspect) bool { return !s.has(found.index) }), err
}

// namedSince says which of some sorted ids are in an event that was uncommitted then, or is newer.
func (p *pass) namedSince(ctx context.Context, topics []producer.Topic, then []producer.Span, ids []int64) (map[int64]bool, error) {
	spans, err := p.Kafka.Held(ctx, topics...)
	if err != nil {
		return nil, err
	}
	for i, span := range spans {
		if at := slices.IndexFunc(then, func(s producer.Span) bool { return s.Partition == span.Partition }); at >= 0 {
			spans[i].From = max(span.From, then[at].From)
		}
	}
	named := map[int64]bool{}
	return named, p.Kafka.Read(ctx, spans, func(span producer.Span, record *kgo.Record) error {
		e, _ := p.Kafka.Decode(span.Topic, record) // what is not an event names nothing
		for _, id := range e.IDs {
			if _, found := slices.BinarySearch(ids, id); found {
				named[id] = true
			}
		}
		return nil
	})
}

// compareAgain returns what is wrong now with the documents of suspects, which are all of one kind.
func (p *pass) compareAgain(ctx context.Context, suspects []suspect) (wrong []suspect, err error) {
	suspected := places(suspects)
	for ids := range slices.Chunk(sources(suspects), pageSize) {
		found, _, err := p.compare(ctx, suspects[0].kind, ids)
		if err != nil {
			return nil, err
		}
		wrong = append(wrong, slices.DeleteFunc(found, func(s suspect) bool { return !suspected[s.place] })...)
	}
	var unknown []suspect
	err = p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		unknown, err = p.stillUnknown(ctx, snap, suspects)
		return err
	})
	for _, s := range unknown {
		stored, err := p.Engine.Get(ctx, s.index, []string{s.id})
		if err != nil {
			return nil, err
		}
		if stored[0].Source != nil {
			wrong = append(wrong, s)
		}
	}
	return wrong, err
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
