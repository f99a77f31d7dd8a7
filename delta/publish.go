package delta

import (
	"context"
	"slices"
	"strings"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

// A page of the outbox ends at whichever of these it reaches first.
const pageKeys, pageRows = 2 * claimSize, 2000

// publishPage takes the oldest outbox rows to Kafka and removes them. It reports whether there may be more.
func (p *Poller) publishPage(ctx context.Context, ofFeeds bool) (more bool, err error) {
	page, err := changes.OutboxPage(ctx, p.DB, changes.Origin{Feeds: p.feeds, IsFeed: ofFeeds}, knownSubjects(), pageKeys, pageRows)
	if err != nil || len(page) == 0 {
		return false, err
	}
	p.pace.lastChange = time.Now()

	var ids, claimed []int64
	keys := 0
	for _, change := range page {
		ids, keys = append(ids, change.ID), keys+len(change.Keys)
		if change.Cause.Traits().FromDeltaRow {
			claimed = append(claimed, change.ID)
		}
	}
	// This comes before publishing: a transaction that has ended by now is one that the consumer will see.
	if len(claimed) > 0 {
		if err := changes.HoldForSecondLook(ctx, p.DB, claimed); err != nil {
			return false, err
		}
	}
	reports, err := p.interpret(ctx, p.sortIntoLanes(page))
	if err != nil {
		return false, err
	}
	if err := p.publish(ctx, reports); err != nil {
		return false, err
	}
	return len(page) == pageRows || keys >= pageKeys, changes.RemoveFromOutbox(ctx, p.DB, ids)
}

// report is changed keys of one subject, on their way to becoming events.
type report struct {
	changes.Change
	lane event.Lane
}

// interpret leaves only reports whose subject is an index type or a rebuild, and adds the bundle fix-up.
func (p *Poller) interpret(ctx context.Context, raw []report) (reports []report, err error) {
	isPlain := func(r report) bool { return index.Of(event.Kind(r.Subject)) != nil && !r.deletesEntries() }
	if !slices.ContainsFunc(raw, func(r report) bool { return !isPlain(r) }) {
		return raw, nil
	}
	work, err := changes.StartWork(ctx, p.DB)
	if err != nil {
		return nil, err
	}
	var receipts []changes.Receipt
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
				// A state that passes can hide where a key leads. A rebuild is too dear to repeat for that.
				if !r.Cause.Traits().Rechecks && !slices.ContainsFunc(derived, report.rebuilds) {
					receipts = append(receipts, changes.Receipt{Subject: r.Subject, Action: r.Action, Changed: r.Changed, Cause: event.CauseLastRecheck, Keys: r.Keys})
				}
			}
			if err != nil {
				return err
			}
			reports = append(reports, derived...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reports, work.File(ctx, p.DB, receipts)
}

func (r report) rebuilds() bool {
	subject, _, _ := strings.Cut(string(r.Subject), ".")
	return shop.Subject(subject) == shop.SubjectRebuild
}

func (r report) deletesEntries() bool {
	return r.Subject == shop.SubjectEntry && r.Action == event.Delete
}

// withComponents is the bundle fix-up. Management Center reports the components of a deleted
// bundle or kit as updated, and Data Load leaves that out.
func withComponents(ctx context.Context, snap *sql.Snapshot, deleted report) ([]report, error) {
	components := changes.Question{Relation: changes.ComponentsOfEntries, From: deleted.Keys}
	if err := changes.Follow(ctx, snap, &components); err != nil {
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
	resolved, err := changes.Resolve(ctx, snap, raw.Subject, raw.Keys)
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

// publish sends one event for each live change, which starts its trace, and pages of the bulk ones.
func (p *Poller) publish(ctx context.Context, reports []report) error {
	ticket, err := p.ticketFor(ctx, reports)
	if err != nil {
		return err
	}
	var events []event.Event
	for _, r := range reports {
		if r.rebuilds() {
			_, kind, _ := strings.Cut(string(r.Subject), ".")
			if err := state.MarkKindStale(ctx, p.DB, r.Keys, event.Kind(kind), r.Cause.Traits().WhyRebuild); err != nil {
				return err
			}
			continue
		}
		slices.Sort(r.Keys)
		whole := event.Event{Kind: event.Kind(r.Subject), IDs: slices.Compact(r.Keys), Action: r.Action, Cause: r.Cause, Changed: r.Changed, TakenAt: r.TakenAt, Lane: r.lane}
		size := event.PageSize
		if r.lane == event.Live {
			size = 1
		} else {
			whole.Ticket = ticket
		}
		pages := whole.Pages(size)
		p.Recorder.StartJourneys(pages, r.ReportedAt, p.passBegan)
		events = append(events, pages...)
	}
	ended := p.Recorder.Publishing(events)
	err = p.Kafka.Publish(ctx, events)
	ended(err)
	return err
}

// ticketFor returns the event.Event.Ticket of some reports, and spares live ones the round trip. It must follow
// HoldForSecondLook, since a transaction that ends before that is not looked at again.
func (p *Poller) ticketFor(ctx context.Context, reports []report) (int64, error) {
	if !slices.ContainsFunc(reports, func(r report) bool { return r.lane == event.Bulk }) {
		return 0, nil
	}
	return state.LastTicket(ctx, p.DB)
}
