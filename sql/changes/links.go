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

// Alarm is a moment at which an offer of an entry starts or ends.
type Alarm struct {
	RingsAt time.Time
	Entry   int64
}

// Remember records links and sets alarms.
func Remember(ctx context.Context, db *sql.DB, links []Link, alarms []Alarm) error {
	times, entries := make([]time.Time, len(alarms)), make([]int64, len(alarms))
	for i, alarm := range alarms {
		times[i], entries[i] = alarm.RingsAt, alarm.Entry
	}
	var batch sql.Batch
	batch.Add(query("links/record"), linkColumns(links)...)
	batch.Add(query("links/set_alarms"), times, entries)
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
type Needs struct{ Links, Alarms string }

// Unrecorded is what those queries find.
type Unrecorded struct {
	UnrecordedLinks []Link
	UnsetAlarms     []Alarm
}

// CollectUnrecorded adds the queries to a round trip.
func (n Needs) CollectUnrecorded(r *sql.Reads, into *Unrecorded, ids []int64, now time.Time) {
	if n.Links != "" {
		sql.Collect(r, &into.UnrecordedLinks, queryIn("links", n.Links), ids)
	}
	if n.Alarms != "" {
		sql.Collect(r, &into.UnsetAlarms, query("links/"+n.Alarms), ids, now)
	}
}
