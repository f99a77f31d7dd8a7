package changes

import (
	"context"
	"math"
	"time"

	"tidelta/sql"
)

// Link is a parent-child relation that a document was built from. The table tidelta.link keeps the relation after the shop
// deletes it, so that the document can still be found.
type Link struct {
	Parent, Child int64
	Kind          string
}

// Alarm is a time at which an offer, a contract or a contract term starts or ends. Documents must be rebuilt at that time,
// even though no row changes.
type Alarm struct {
	RingsAt time.Time
	Subject string
	ID      int64
}

// VanishedLinks finds the links that are in tidelta.link but no longer in the shop's tables. It calls visit with each page.
func VanishedLinks(ctx context.Context, db *sql.DB, visit func([]Link) error) error {
	const pageSize = 5000 // keeps each database snapshot short-lived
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

// DropLinks deletes rows from tidelta.link, and reports each row's parent and child as changed.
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

// Needs says what an index type's documents depend on besides their own rows. A batch must record these dependencies.
type Needs struct {
	Links, Alarms string // the names of the queries that find unrecorded links and alarms; "" for none
	PriceRules    bool   // the documents depend on the price rules in use
	Scans         bool   // the Alarms query may scan whole tables, for lack of a database index
}

// Unrecorded lists those dependencies of a batch (see Needs) that are not stored yet.
type Unrecorded struct {
	links   []Link
	alarms  []Alarm
	digests []int64 // a hash of the price rules in use, if it is not yet recorded
}

// CollectUnrecorded adds to r the queries that find unrecorded dependencies. Their results go to `into`.
// Call it after adding all other queries, because it changes PostgreSQL's planner settings for the queries that follow.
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

// BlocksSending reports whether the batch must call Record, and then read its rows again, before it sends its documents.
// The second read sees every change that committed before Record. For a later change, tidelta uses the recorded links and
// price rule hash to find the documents to rebuild.
func (u Unrecorded) BlocksSending() bool { return len(u.links)+len(u.digests) > 0 }

// Record stores the batch's dependencies.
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

// Reprice checks whether the price rules in use have changed. If so, it reports every entry and contract as changed, and returns
// true. Watching rows is not enough, since the rules in use depend on the contracts, their terms and the current time.
func Reprice(ctx context.Context, db *sql.DB) (bool, error) {
	return anyRows(db.Exec(ctx, query("contracts/reprice")))
}
