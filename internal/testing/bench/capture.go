package main

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/sample"
)

const (
	shopClients = 4
	// editedEntries is how many entries the writes fall on, so that indexing them afterwards is quick.
	editedEntries = 5000
)

// editEntry is a shop's small transaction: one entry's row, description and price, a statement each.
func (s *shop) editEntry(ctx context.Context) error {
	id := sample.FirstEntry + rand.IntN(min(editedEntries, s.shape.Entries))
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		for _, statement := range []string{
			"UPDATE catentry SET lastupdate = now() WHERE catentry_id = $1",
			"UPDATE catentdesc SET keyword = md5(keyword) WHERE catentry_id = $1",
			"UPDATE listprice SET listprice = listprice + 1 WHERE catentry_id = $1",
		} {
			if _, err := tx.Exec(ctx, statement, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// editAll is a feed: one statement for the prices of all the edited entries.
func (s *shop) editAll(ctx context.Context) error {
	_, err := s.db.Exec(ctx, "UPDATE listprice SET listprice = listprice + 1 WHERE catentry_id < $1", sample.FirstEntry+editedEntries)
	return err
}

// writeRate returns how many times a second some clients can do a write.
func writeRate(ctx context.Context, clients int, window time.Duration, write func(context.Context) error) (float64, error) {
	var writers errgroup.Group
	var done atomic.Int64
	begun := time.Now()
	for range clients {
		writers.Go(func() (err error) {
			for ; err == nil && time.Since(begun) < window; done.Add(1) {
				err = write(ctx)
			}
			return err
		})
	}
	err := writers.Wait()
	return float64(done.Load()) / time.Since(begun).Seconds(), err
}

// captureCost measures the triggers alone. With tidelta running, the rate would show how indexing
// competes for this machine's cores, which a shop's database server does not have to share.
func (b *bench) captureCost(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	var small, feed [2]series // with capture off, and on
	err = s.paused(ctx, func() error {
		for range b.Repeats {
			for on, command := range []string{"remove", "install"} {
				if err := s.tidelta(ctx, "capture", command); err != nil {
					return err
				}
				if _, err := s.db.Exec(ctx, "VACUUM catentry, catentdesc, listprice"); err != nil {
					return err
				}
				smallRate, err := writeRate(ctx, shopClients, b.Window/4, s.editEntry)
				if err != nil {
					return err
				}
				// The last feed is captured, and so reports what was written while capture was off.
				feedRate, err := writeRate(ctx, 1, b.Window/15, s.editAll)
				if err != nil {
					return err
				}
				small[on], feed[on] = append(small[on], smallRate), append(feed[on], feedRate*float64(min(editedEntries, b.Entries)))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.wait(ctx); err != nil {
		return err
	}
	if err := s.tidelta(ctx, "capture", "remove"); err != nil {
		return err
	}
	return b.conclude(ctx,
		result{Measure: "Small writes with capture", Unit: "transactions/s", Ours: small[1], Baseline: small[0], Goal: ratioAtLeast(0.85)},
		result{Measure: "Feed writes with capture", Unit: "rows/s", Ours: feed[1], Baseline: feed[0], Goal: ratioAtLeast(0.85)})
}
