package delta

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/index/dependents"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/shop"
	"tidelta/sql/state"
)

const (
	pageKeys = 2 * takeSize // the most keys read from the outbox at a time; enough for takeSize rows from each delta table
	pageRows = 2000         // the most outbox rows read at a time, for when the rows have few keys each
)

// knownSubjects lists the kinds of outbox row that this binary can publish. Other rows stay in the outbox for a newer tidelta.
var knownSubjects = sync.OnceValue(func() []shop.Subject {
	subjects := append(changes.RawSubjects(), shop.SubjectRebuild)
	for _, kind := range index.Kinds() {
		subjects = append(subjects, shop.Subject(kind))
	}
	return subjects
})

func (p *Poller) publishPage(ctx context.Context, ofFeeds bool) (more bool, err error) {
	page, err := changes.OutboxPage(ctx, p.DB, changes.Origin{Feeds: p.feeds, IsFeed: ofFeeds}, knownSubjects(), pageKeys, pageRows)
	if err != nil || len(page) == 0 {
		return false, err
	}
	p.pace.lastChange = time.Now()

	var ids, fromDeltaRows []int64
	keys := 0
	for _, change := range page {
		ids = append(ids, change.ID)
		keys += len(change.Keys)
		if change.Cause.Traits().FromDeltaRow {
			fromDeltaRows = append(fromDeltaRows, change.ID)
		}
	}
	// Queue the delta rows' ids for a second look, which happens once the shop's open transactions have ended. Do this before
	// publishing, so that no transaction is missed. If a transaction ends before the ids are queued, the consumer sees its
	// changes. If it ends later, the second look sees them.
	if len(fromDeltaRows) > 0 {
		if err := changes.AddPending(ctx, p.DB, fromDeltaRows); err != nil {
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

type report struct {
	changes.Change
	lane event.Lane
}

// interpret converts outbox rows into ids to index or stores to rebuild. It also adds the components of deleted bundles.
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
				// If a table was being reloaded, resolve may have missed ids. So save a receipt, which lets the sweep report
				// the keys again. Save no receipt for keys that led to a rebuild, since a rebuild costs too much to repeat.
				rebuilds := slices.ContainsFunc(derived, func(d report) bool { _, rebuilds := d.rebuilds(); return rebuilds })
				if !rebuilds && !r.Cause.Traits().Rechecks {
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

// The rebuilds method reports whether r's keys are stores to rebuild. It also returns the kind of index, or "" for all kinds.
func (r report) rebuilds() (event.Kind, bool) {
	subject, kind, _ := strings.Cut(string(r.Subject), ".")
	return event.Kind(kind), shop.Subject(subject) == shop.SubjectRebuild
}

func (r report) deletesEntries() bool {
	return r.Subject == shop.SubjectEntry && r.Action == event.Delete
}

// withComponents also reports the components of deleted bundles and kits. Data Load writes no delta rows for those components.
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
	return []report{deleted, updated.bulkIfLarge()}, nil
}

// resolve turns keys such as offer ids into the ids to index, such as the offers' entries. Capture triggers do not do this
// join, because it could make the shop's serializable transactions fail.
func resolve(ctx context.Context, snap *sql.Snapshot, raw report) ([]report, error) {
	resolved, err := changes.Resolve(ctx, snap, raw.Subject, raw.Keys)
	var reports []report
	for _, row := range resolved {
		i := slices.IndexFunc(reports, func(r report) bool { return r.Subject == row.Subject && r.Action == row.Action })
		if i < 0 {
			r := raw
			r.Subject, r.Action, r.Keys = row.Subject, row.Action, nil
			i = len(reports)
			reports = append(reports, r)
		}
		reports[i].Keys = append(reports[i].Keys, row.ID)
	}
	for i, r := range reports {
		reports[i] = r.bulkIfLarge()
	}
	return reports, err
}

func (r report) bulkIfLarge() report {
	if len(r.Keys) > dependents.LiveLimit {
		r.lane = event.Bulk
	}
	return r
}

// publish sends the reports to Kafka as events. A live event has only one id, so that each live change gets its own trace.
func (p *Poller) publish(ctx context.Context, reports []report) error {
	var events []event.Event
	for _, r := range reports {
		if kind, rebuilds := r.rebuilds(); rebuilds {
			if err := state.MarkKindStale(ctx, p.DB, r.Keys, kind, r.Cause.Traits().WhyRebuild); err != nil {
				return err
			}
			continue
		}
		slices.Sort(r.Keys)
		whole := event.Event{Kind: event.Kind(r.Subject), IDs: slices.Compact(r.Keys), Action: r.Action, Cause: r.Cause, Changed: r.Changed, TakenAt: r.TakenAt, Lane: r.lane}
		size := 1
		if r.lane == event.Bulk {
			size = event.PageSize
		}
		pages := whole.Pages(size)
		p.Recorder.StartJourneys(pages, r.ReportedAt, p.passBegan)
		events = append(events, pages...)
	}
	ended := p.Recorder.Publishing(events)
	err := p.Kafka.Publish(ctx, events)
	ended(err)
	return err
}
