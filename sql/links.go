package sql

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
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
func (db *DB) Remember(ctx context.Context, links []Link, alarms []Alarm) error {
	times, entries := make([]time.Time, len(alarms)), make([]int64, len(alarms))
	for i, alarm := range alarms {
		times[i], entries[i] = alarm.RingsAt, alarm.Entry
	}
	var batch pgx.Batch
	batch.Queue(query("links/record"), linkColumns(links)...)
	batch.Queue(query("links/set_alarms"), times, entries)
	return db.send(ctx, "links/record", &batch)
}

// VanishedLinks calls visit with the links that the shop no longer has, for each page of ours.
func (db *DB) VanishedLinks(ctx context.Context, visit func([]Link) error) error {
	const pageSize = 5000
	type checked struct {
		Link
		Vanished bool
	}
	for after := (Link{Parent: math.MinInt64, Kind: "a"}); ; {
		var page []checked
		err := db.WithSnapshot(ctx, func(s *Snapshot) (err error) {
			page, err = read(ctx, s, pgx.RowToStructByPos[checked], "links/page", after.Parent, after.Child, after.Kind, pageSize)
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
func (db *DB) DropLinks(ctx context.Context, links []Link) error {
	return db.do(ctx, "links/drop", linkColumns(links)...)
}

func linkColumns(links []Link) []any {
	parents, children, kinds := make([]int64, len(links)), make([]int64, len(links)), make([]string, len(links))
	for i, link := range links {
		parents[i], children[i], kinds[i] = link.Parent, link.Child, link.Kind
	}
	return []any{parents, children, kinds}
}
