package rebuild

import (
	"context"
	"math"
	"slices"

	"tidelta/internal/attachments"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// IDPage is how many ids a rebuild reads per query. Paging bounds memory, and keeps each database snapshot short.
const IDPage = 50_000

// The start method begins a queued run, by recording in the database which indexes the run will fill.
// It refuses a run that is bound to fail.
func (s *Supervisor) start(ctx context.Context, run state.Run) error {
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	for _, t := range v.targets {
		if t.State == state.Serving && covers(run.Stores, t.Store) && covers(run.Kinds, t.Kind) && !run.Force && run.Operation != state.HandBack {
			if err := s.Brake.Check(ctx, t); err != nil {
				return err
			}
		}
	}
	if run.Operation != state.Rebuild {
		return s.startRollback(ctx, v, run)
	}
	var changes state.TargetChanges
	for _, key := range v.keys(run.Stores) {
		if !rebuilds(run, key) {
			continue
		}
		// An automatic run builds its index even if another indexer owns the alias.
		// An operator can then verify that index before letting tidelta take over the alias.
		if occupant := v.occupant(key); occupant != "" && !run.Automatic && (!run.TakeOver || occupant == v.alias(key)) {
			return refusal(v.explainOccupant(key))
		}
		columns, err := s.Builder.CustomColumns(ctx, s.DB, key.Kind)
		if err != nil {
			return err
		}
		changes.Register = append(changes.Register, state.Target{
			Name: v.indexName(key, run), AliasKey: key, State: state.Incoming, Format: index.Of(key.Kind).Format, Settings: s.Builder.Settings(key.Kind),
			CustomColumns: columns,
		})
	}
	return s.advance(ctx, run, state.Preparing, changes)
}

// The prepare method creates a run's indexes, and lets the consumers write changes to them. Only then does it publish every
// id to Kafka for indexing. This order misses no change: the rebuild reads the earlier ones, and consumers write the later ones.
func (s *Supervisor) prepare(ctx context.Context, run state.Run) error {
	v, err := s.readOverview(ctx)
	if err != nil {
		return err
	}
	unmade := slices.DeleteFunc(v.incoming(run), func(t state.Target) bool { return t.UUID != "" })
	if err := forEachIndex(unmade, func(t state.Target) error { return s.create(ctx, v, t) }); err != nil {
		return err
	}
	var total int64
	for _, t := range index.Types {
		if !t.Shared && !covers(run.Kinds, t.Kind) {
			continue
		}
		count, err := s.publishIDs(ctx, run, t.Kind)
		if err == nil && t.HasAttachments {
			err = attachments.AskForAll(ctx, s.DB, s.Kafka, run.ID)
		}
		if err != nil {
			return err
		}
		total += count
	}
	if err := state.SetRunTotal(ctx, s.DB, run.ID, total); err != nil {
		return err
	}
	return s.advance(ctx, run, state.Replaying, state.TargetChanges{})
}

func (s *Supervisor) create(ctx context.Context, v overview, t state.Target) error {
	meta := search.Meta{Installation: v.ID, Format: t.Format, Ticket: v.Stamp}
	if err := s.Engine.CreateIndex(ctx, t.Name, index.Of(t.Kind).Definition(), s.Indexes, meta); err != nil {
		return err
	}
	uuids, err := s.Engine.UUIDs(ctx, t.Name)
	if err != nil {
		return err
	}
	var fields []search.Field
	err = s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
		for _, store := range v.stores {
			if store.ID == t.Store {
				fields, err = s.Builder.Fields(ctx, snap, t.Kind, store)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	// Ignore whether the mapping has reached its field limit. The first consumer that needs an unmapped field warns of that.
	if _, err := s.Engine.MapFields(ctx, t.Name, uuids[t.Name], fields); err != nil {
		return err
	}
	if err := state.NoteRun(ctx, s.DB, t.Run, state.RunNote{Code: state.CodeSchemaMade, Location: state.Elsewhere, Subject: t.Name}); err != nil {
		return err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	return state.SetUUID(ctx, s.DB, t.Name, uuids[t.Name])
}

func (s *Supervisor) publishIDs(ctx context.Context, run state.Run, kind event.Kind) (count int64, err error) {
	for after := int64(math.MinInt64); ; {
		page := event.Event{Kind: kind, Action: event.Build, Cause: event.CauseRebuild, TakenAt: run.RequestedAt, Run: run.ID, Lane: event.Replay}
		err := s.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) (err error) {
			page.IDs, err = shop.SourceIDs(ctx, snap, kind, after, IDPage)
			return err
		})
		if err != nil {
			return count, err
		}
		count += int64(len(page.IDs))
		if err := s.Kafka.Publish(ctx, page.Pages(event.PageSize)); err != nil || len(page.IDs) < IDPage {
			return count, err
		}
		after = slices.Max(page.IDs)
	}
}

func (s *Supervisor) awaitReplay(ctx context.Context, run state.Run) error {
	err := retry.Poll(ctx, progressInterval, func() (bool, error) {
		spans, err := s.Kafka.Backlog(ctx, s.Kafka.ReplayTopic())
		return !slices.ContainsFunc(spans, func(span producer.Span) bool { return span.Len() > 0 }), err
	})
	if err != nil {
		return err
	}
	return s.advance(ctx, run, state.Checking, state.TargetChanges{})
}
