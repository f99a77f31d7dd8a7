package consumer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

type sender struct {
	engine            *search.Client
	db                *sql.DB
	env               string
	targets           []state.Target
	ticket            int64
	age               batchAge
	incoming, serving *request
	tally             *tally
}

type request struct {
	body       search.Bulk
	operations []operation
}

// An operation records which id and document a bulk action is for, so that an engine error can be traced to them.
type operation struct {
	item       *item
	documentID string
	change     change
}

// The send method writes the changed documents to the engine. It writes to a rebuild's incoming indexes before the serving ones,
// so that an alias swap never replaces a document with an older version.
func (s *sender) send(ctx context.Context, sets []*documentSet, chunkSize int, refreshIncoming bool) error {
	fields := map[state.AliasKey]map[search.Field]bool{}
	for _, t := range s.targets {
		fields[t.AliasKey] = map[search.Field]bool{}
	}
	for _, set := range sets {
		s.queue(set, chunkSize, fields[set.alias])
	}
	if err := s.mapFields(ctx, fields); err != nil {
		return err
	}
	// Once a rebuild has filled its new index, the aliases may be swapped at any moment, so refresh with each write.
	s.incoming.body.Refresh = refreshIncoming || slices.ContainsFunc(s.targets, isLoadedIncoming)
	if err := s.post(ctx, s.incoming); err != nil {
		return err
	}
	return s.post(ctx, s.serving)
}

func isLoadedIncoming(t state.Target) bool { return t.State == state.Incoming && t.Loaded }

// queue adds the set's changed documents to the bulk requests. Fields that need a mapping are added to `fields`.
func (s *sender) queue(set *documentSet, chunkSize int, fields map[search.Field]bool) {
	for i, d := range set.documents {
		op := operation{set.item, d.ID, change{set.alias, producer.Written}}
		if d.Body == nil {
			op.change.AnnouncementType = producer.Deleted
		}
		var sent, visible bool
		for _, c := range set.claims {
			if !set.isDue(i, c) {
				continue
			}
			to := s.incoming
			if isServing(c) {
				to = s.serving
				s.tally.touched[c.Target.Name] = true
			}
			to.body.Reserve(chunkSize)
			to.body.Add(c.Target.Name, d.ID, s.ticket, d.Body)
			to.operations = append(to.operations, op)
			sent = true
			// `visible` decides whether the change is announced. A rebuild's fully loaded index counts as visible, because
			// the alias may already have been swapped to it, and the swap announced without this change.
			visible = visible || isServing(c) || c.Target.Loaded
		}
		s.tally.count(set.item, d.Body != nil, sent)
		if visible {
			s.tally.changed[op.change] = append(s.tally.changed[op.change], d.ID)
		}
		if sent {
			set.item.sent = true
			set.item.note(written)
			for _, field := range d.Fields {
				fields[field] = true
			}
		}
	}
	for _, c := range set.claims {
		if !c.Unchanged {
			set.item.ledgerKeys = append(set.item.ledgerKeys, c.Target.LedgerKey)
		}
	}
}

func (s *sender) mapFields(ctx context.Context, fields map[state.AliasKey]map[search.Field]bool) error {
	for _, t := range s.targets {
		if len(fields[t.AliasKey]) == 0 {
			continue
		}
		full, err := s.engine.MapFields(ctx, t.Name, t.UUID, search.KnownTo(t.Format, slices.Collect(maps.Keys(fields[t.AliasKey]))))
		if err == nil && full {
			err = state.NoteFieldLimit(ctx, s.db, t.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sender) post(ctx context.Context, r *request) error {
	if len(r.operations) == 0 {
		return nil
	}
	if s.age.isTooOld() {
		return errTooOld
	}
	refusals, err := s.engine.Send(ctx, &r.body)
	switch {
	case s.age.unanswered(err) && s.engine.Ping(ctx) == nil:
		return fmt.Errorf("%w: %w", errTooOld, err) // the engine is up, so this request itself is too slow
	case err != nil:
		return err
	case s.age.isTooOld():
		return errTooOld
	case len(refusals) > 0:
		if err := s.checkTargets(ctx); err != nil {
			return err
		}
	}
	for _, refusal := range refusals {
		op := r.operations[refusal.Position]
		op.item.fail(op.documentID, refusal.Err)
		if r == s.serving {
			s.tally.changed[op.change] = slices.DeleteFunc(s.tally.changed[op.change], func(id string) bool { return id == op.documentID })
		}
	}
	r.body.Reset()
	// Unlike [:0], slices.Delete zeroes the elements, so that the garbage collector can free what they point to.
	r.operations = slices.Delete(r.operations, 0, len(r.operations))
	return nil
}

// checkTargets fails if one of the batch's indexes was deleted or replaced. The caller then does not blame the documents for
// the writes that the engine refused.
func (s *sender) checkTargets(ctx context.Context) error {
	uuids, err := s.engine.UUIDs(ctx, search.IndexPrefix(s.env)+"*")
	if err != nil {
		return err
	}
	for _, t := range s.targets {
		if uuids[t.Name] != t.UUID {
			return fmt.Errorf("the index %s has been deleted or replaced", t.Name)
		}
	}
	return nil
}
