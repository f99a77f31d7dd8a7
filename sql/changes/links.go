package changes

import (
	"context"
	"math"
	"time"

	"tidelta/sql"
)

// Link is a row of tidelta.link.
type Link struct {
	Parent, Child int64
	Kind          string
}

// Alarm is a moment at which an offer of an entry, or a contract or one of its terms, starts or ends.
type Alarm struct {
	RingsAt time.Time
	Subject string
	ID      int64
}

// Remember records links and sets alarms.
func Remember(ctx context.Context, db *sql.DB, links []Link, alarms []Alarm) error {
	times, subjects, ids := make([]time.Time, len(alarms)), make([]string, len(alarms)), make([]int64, len(alarms))
	for i, alarm := range alarms {
		times[i], subjects[i], ids[i] = alarm.RingsAt, alarm.Subject, alarm.ID
	}
	var batch sql.Batch
	batch.Add(query("links/record"), linkColumns(links)...)
	batch.Add(query("links/set_alarms"), times, subjects, ids)
	return db.Send(ctx, "links/record", &batch)
}

// VanishedLinks calls visit with the links that the shop no longer has, for each page of ours.
func VanishedLinks(ctx context.Context, db *sql.DB, visit func([]Link) error) error {
	const pageSize = 5000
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
			if after = link.Link; link.Vanished {
				vanished = append(vanished, link.Link)
			}
		}
		if err := visit(vanished); err != nil {
			return err
		}
	}
}

// DropLinks forgets links, and reports their ends.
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

// Needs names the queries, of links.sql or in full, that find what the documents of some ids depend on and
// tidelta has not yet recorded. Each is empty for a kind that has none.
type Needs struct {
	Links, Alarms string
	// PriceRules is set if the documents depend on the price rules in use. A digest of those is recorded as a link, for Reprice.
	PriceRules bool
	// Scans is set if Alarms reads tables that may have no index to look rows up by.
	Scans bool
}

// Reprice reports every entry and contract if any was built from other price rules than those now in use, and says if it has.
func Reprice(ctx context.Context, db *sql.DB) (bool, error) {
	reports, err := db.Exec(ctx, query("contracts/reprice"))
	return reports > 0, err
}

// Unrecorded is what those queries find.
type Unrecorded struct {
	UnrecordedLinks []Link
	UnsetAlarms     []Alarm
}

// CollectUnrecorded adds the queries to a round trip. Nothing may be added after them.
func (n Needs) CollectUnrecorded(r *sql.Reads, into *Unrecorded, ids []int64, now time.Time) {
	if n.Links != "" {
		sql.Collect(r, &into.UnrecordedLinks, queryIn("links", n.Links), ids)
	}
	if n.Scans {
		r.PlanFreely()
	}
	if n.Alarms != "" {
		sql.Collect(r, &into.UnsetAlarms, queryIn("links", n.Alarms), ids, now)
	}
	if n.PriceRules {
		r.PlanFreely()
		sql.Collect(r, &into.UnrecordedLinks, query("contracts/unrecorded_rules"))
	}
}
