package delta

import (
	"context"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index/dependents"
	"tidelta/sql"
)

// A page of the outbox ends at whichever of these it reaches first.
const pageKeys, pageRows = 2 * claimSize, 2000

// publishPage takes the oldest outbox rows to Kafka and removes them. It reports whether there may be more.
func (p *Poller) publishPage(ctx context.Context, ofFeeds bool) (more bool, err error) {
	changes, err := p.DB.Outbox(ctx, sql.Origin{Feeds: p.feeds, IsFeed: ofFeeds}, pageKeys, pageRows)
	if err != nil || len(changes) == 0 {
		return false, err
	}
	p.lastChange = time.Now()

	var ids, claimed []int64
	keys := 0
	for _, change := range changes {
		ids, keys = append(ids, change.ID), keys+len(change.Keys)
		if change.Cause == event.CauseDelta {
			claimed = append(claimed, change.ID)
		}
	}
	// This comes before publishing: a transaction that has ended by now is one that the consumer will see.
	if len(claimed) > 0 {
		if err := p.DB.HoldForSecondLook(ctx, claimed); err != nil {
			return false, err
		}
	}
	reports, err := p.interpret(ctx, p.sortIntoLanes(changes))
	if err != nil {
		return false, err
	}
	if err := p.publish(ctx, reports); err != nil {
		return false, err
	}
	return len(changes) == pageRows || keys >= pageKeys, p.DB.RemoveFromOutbox(ctx, ids)
}

// report is changed keys of one subject, on their way to becoming events.
type report struct {
	sql.Change
	lane event.Lane
}

// interpret leaves only reports whose subject is an index type or a rebuild, and adds the bundle fix-up.
func (p *Poller) interpret(ctx context.Context, raw []report) (reports []report, err error) {
	isPlain := func(r report) bool { return r.Subject.IsKind() && !r.deletesEntries() }
	if !slices.ContainsFunc(raw, func(r report) bool { return !isPlain(r) }) {
		return raw, nil
	}
	err = p.DB.WithSnapshot(ctx, func(snap *sql.Snapshot) error {
		for _, r := range raw {
			var derived []report
			var err error
			switch {
			case isPlain(r):
				derived = []report{r}
			case r.deletesEntries():
				derived, err = withComponents(ctx, snap, r)
			default:
				derived, err = resolve(ctx, snap, r)
			}
			if err != nil {
				return err
			}
			reports = append(reports, derived...)
		}
		return nil
	})
	return reports, err
}

func (r report) deletesEntries() bool {
	return r.Subject == sql.SubjectEntry && r.Action == event.Delete
}

// withComponents is the bundle fix-up. Management Center reports the components of a deleted
// bundle or kit as updated, and Data Load leaves that out.
func withComponents(ctx context.Context, snap *sql.Snapshot, deleted report) ([]report, error) {
	components := sql.Follow{Relation: sql.ComponentsOfEntries, From: deleted.Keys}
	if err := snap.Follow(ctx, &components); err != nil {
		return nil, err
	}
	updated := deleted
	updated.Action, updated.Keys = event.Update, nil
	for _, reach := range components.Reached {
		updated.Keys = append(updated.Keys, reach.IDs...)
	}
	return []report{deleted, updated.narrowedToLane()}, nil
}

// resolve follows raw keys, which is left to us because a trigger that joins could fail a
// serializable transaction.
func resolve(ctx context.Context, snap *sql.Snapshot, raw report) ([]report, error) {
	resolved, err := snap.Resolve(ctx, raw.Subject, raw.Keys)
	var reports []report
	for _, row := range resolved {
		i := slices.IndexFunc(reports, func(r report) bool { return r.Subject == row.Subject && r.Action == row.Action })
		if i < 0 {
			r := raw
			r.Subject, r.Action, r.Keys = row.Subject, row.Action, nil
			i, reports = len(reports), append(reports, r)
		}
		reports[i].Keys = append(reports[i].Keys, row.ID)
	}
	for i, r := range reports {
		reports[i] = r.narrowedToLane()
	}
	return reports, err
}

func (r report) narrowedToLane() report {
	if len(r.Keys) > dependents.LiveLimit {
		r.lane = event.Bulk
	}
	return r
}

var rebuildReasons = map[event.Cause]string{
	event.CauseDelta:      "an F row asked for it",
	event.CauseSecondLook: "an F row asked for it",
	event.CauseCapture:    "a store's settings changed, or a table was truncated",
	event.CauseWatch:      "a store's settings changed, or an attribute or value was deleted",
}

// publish sends one event for each live change, which starts its trace, and pages of the bulk ones.
func (p *Poller) publish(ctx context.Context, reports []report) error {
	page := p.Recorder.StartPage(p.passBegan)
	for _, r := range reports {
		if r.Subject == sql.SubjectRebuild {
			// What capture saw is a reported change, and those apply however much they remove.
			if err := p.DB.MarkStale(ctx, r.Keys, rebuildReasons[r.Cause], r.Cause == event.CauseCapture); err != nil {
				return err
			}
			continue
		}
		slices.Sort(r.Keys)
		whole := event.Event{Kind: event.Kind(r.Subject), IDs: slices.Compact(r.Keys), Action: r.Action, Cause: r.Cause, ClaimedAt: r.ClaimedAt, Lane: r.lane}
		size := event.PageSize
		if r.lane == event.Live {
			size = 1
		}
		page.Add(r.ReportedAt, whole.Pages(size)...)
	}
	return page.Publish(ctx)
}
