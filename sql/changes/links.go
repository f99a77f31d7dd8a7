package changes

import (
	"context"
	"math"
	"time"

	"tidelta/sql"
)

// Link is a relation that a document was built from. tidelta.link keeps it after the shop has deleted it.
type Link struct {
	Parent, Child int64
	Kind          string
}

// Alarm is the time at which an offer, a contract or a term starts or ends. No row changes then, so nothing else reports
// it.
type Alarm struct {
	RingsAt time.Time
	Subject string
	ID      int64
}

// VanishedLinks calls visit, page by page, with the recorded links that the shop has deleted.
func VanishedLinks(ctx context.Context, db *sql.DB, visit func([]Link) error) error {
	const pageSize = 5000 // keeps each snapshot short
	type checked struct {
		Link
		Vanished bool
	}
	for after := (Link{Parent: math.MinInt64, Kind: "a"}); ; {
		var page []checked
		err := db.WithSnapshot(ctx, func(s *sql.Snapshot) (err error) {
			page, err = sql.Rows[checked](ctx, s, query("links/page"), after.Parent, after.Child, after.Kind, pageSize)
			return err
		})
		if err != nil || len(page) == 0 {
			return err
		}
		var vanished []Link
		for _, link := range page {
			after = link.Link
			if link.Vanished {
				vanished = append(vanished, link.Link)
			}
		}
		if err := visit(vanished); err != nil {
			return err
		}
	}
}

// DropLinks deletes links, and reports the ids at both ends of each.
func DropLinks(ctx context.Context, db *sql.DB, links []Link) error {
	return db.Do(ctx, query("links/drop"), linkColumns(links)...)
}

func linkColumns(links []Link) []any {
	parents, children, kinds := make([]int64, len(links)), make([]int64, len(links)), make([]string, len(links))
	for i, link := range links {
		parents[i], children[i], kinds[i] = link.Parent, link.Child, link.Kind
	}
	return []any{parents, children, kinds}
}

// Needs says which links, alarms and price rules must be recorded for the documents of an index type.
type Needs struct {
	Links, Alarms string // the names of the queries that find unrecorded rows; may be empty
	PriceRules    bool   // the documents depend on the price rules in use
	Scans         bool   // the query Alarms reads tables that may have no suitable index
}

// Unrecorded is the links, alarms and price rules of a batch that are not yet recorded.
type Unrecorded struct {
	links   []Link
	alarms  []Alarm
	digests []int64 // of the price rules in use
}

// CollectUnrecorded adds its queries to r. They change the planner's settings, so they must come last.
func (n Needs) CollectUnrecorded(r *sql.Reads, into *Unrecorded, ids []int64, now time.Time) {
	if n.Links != "" {
		sql.Collect(r, &into.links, queryIn("links", n.Links), ids)
	}
	if n.Scans {
		r.PlanFreely()
	}
	if n.Alarms != "" {
		sql.Collect(r, &into.alarms, queryIn("links", n.Alarms), ids, now)
	}
	if n.PriceRules {
		r.PlanFreely()
		sql.CollectValues(r, &into.digests, query("contracts/unrecorded_digest"))
	}
}

// BlocksSending reports whether the batch must be read again after Record. A change that the new read misses then
// commits after the links and the digest, and so finds the batch's documents by them.
func (u Unrecorded) BlocksSending() bool { return len(u.links)+len(u.digests) > 0 }

// Record stores the links, the alarms and the digest.
func (u Unrecorded) Record(ctx context.Context, db *sql.DB) error {
	if !u.BlocksSending() && len(u.alarms) == 0 {
		return nil
	}
	times, subjects, ids := make([]time.Time, len(u.alarms)), make([]string, len(u.alarms)), make([]int64, len(u.alarms))
	for i, alarm := range u.alarms {
		times[i], subjects[i], ids[i] = alarm.RingsAt, alarm.Subject, alarm.ID
	}
	var batch sql.Batch
	batch.Add(query("contracts/record_digest"), u.digests)
	batch.Add(query("links/record"), linkColumns(u.links)...)
	batch.Add(query("links/set_alarms"), times, subjects, ids)
	return db.Send(ctx, "links/record", &batch)
}

// Reprice reports every entry and contract if the price rules in use have changed, and returns whether it did. No single
// row shows such a change, since it depends on contracts, their terms and the clock.
func Reprice(ctx context.Context, db *sql.DB) (bool, error) {
	reports, err := db.Exec(ctx, query("contracts/reprice"))
	return reports > 0, err
}
