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
	// editedEntries is how many entries the benchmark edits. The number is small so that indexing the edits is quick.
	editedEntries = 5000
)

// editEntry commits a small transaction that updates one entry's row, description and price, with a statement for each.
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

// editAll commits a feed: one statement that updates the prices of all the edited entries.
func (s *shop) editAll(ctx context.Context) error {
	_, err := s.db.Exec(ctx, "UPDATE listprice SET listprice = listprice + 1 WHERE catentry_id < $1", sample.FirstEntry+editedEntries)
	return err
}

// writeRate calls write in a loop from several clients at once, for the duration window. It returns the writes per second.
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

// captureCost measures how much slower a shop's writes are with the capture triggers installed. Indexing is paused meanwhile,
// because here it would compete with PostgreSQL for CPU. In production the database has a server of its own.
func (b *bench) captureCost(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	var small, feed [2]series // index 0 has the rates without capture, and index 1 the rates with capture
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
				// Edits made without capture are not reported. They still get indexed, because the last call of editAll
				// changes the same entries with capture installed.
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
