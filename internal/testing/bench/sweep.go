package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/retry"
	"tidelta/internal/sample"
)

// countersLag is the longest delay before PostgreSQL's table statistics count a read or a write. The sweep uses those
// statistics to notice writes.
const countersLag = 20 * time.Second

// unreportedChanges has one SQL statement for each of the largest tables.
// Each statement changes a value that is in the document of the item $1, and writes no delta row.
var unreportedChanges = []struct{ table, statement string }{
	{"CATENTRY", "UPDATE catentry SET mfpartnumber = md5(random()::text) WHERE catentry_id = $1"},
	{"CATENTDESC", "UPDATE catentdesc SET keyword = md5(random()::text) WHERE catentry_id = $1"},
	{"CATENTRYATTR", "DELETE FROM catentryattr WHERE catentry_id = $1"},
	{"OFFERPRICE", "UPDATE offerprice SET price = price + 1 WHERE offer_id IN (SELECT offer_id FROM offer WHERE catentry_id = $1)"},
	{"INVENTORY", "INSERT INTO inventory (catentry_id, ffmcenter_id, store_id, quantity) SELECT catentry_id, 99, store_id, 1 FROM inventory WHERE catentry_id = $1"},
}

// The sweep method measures how soon the sweep finds unreported changes in the large catalog, and what that costs the database.
func (b *bench) sweep(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.LargeEntries))
	if err != nil {
		return err
	}
	// Slow healing to its lowest rate, so that it neither finds the changes before the sweep does nor loads the database.
	if err := s.start("--heal-rate", "1"); err != nil {
		return err
	}
	if _, err := s.db.Exec(ctx, "VACUUM ANALYZE"); err != nil { // vacuum first, so that autovacuum does not run during the measurement
		return err
	}
	// Wait for the sweep's first scan of every table. Do not wait until it has also computed its digests (hashes) of the rows,
	// because it does that only when it is idle.
	if err := retry.Sleep(ctx, b.Window); err != nil {
		return err
	}
	if err := s.sweepCaughtUp(ctx); err != nil {
		return err
	}
	var results []result
	for _, c := range unreportedChanges {
		took, err := repeat(b.LongRepeats, func() (float64, error) { return s.secondsUntilShown(ctx, c.statement) })
		if err != nil {
			return fmt.Errorf("a change to %s: %w", c.table, err)
		}
		results = append(results, result{
			Measure: fmt.Sprintf("An unreported change to %s shows, %d entries", c.table, b.LargeEntries), Unit: "s", Ours: took, Goal: valueAtMost(60),
		})
	}
	busy, err := s.databasePercent(ctx, 8*b.Window)
	if err != nil {
		return err
	}
	var behind float64
	if err := s.db.QueryRow(ctx, "SELECT coalesce(extract(epoch FROM now() - min(due_since)), 0) FROM tidelta.sweep").Scan(&behind); err != nil {
		return err
	}
	if err := s.start("--heal-rate", "0", "--sweep=false"); err != nil {
		return err
	}
	unswept, err := s.databasePercent(ctx, 2*b.Window)
	if err != nil {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	return b.conclude(ctx, append(results, result{
		Measure: "The database while all large tables are written", Unit: "% of a core", Ours: series{busy}, Baseline: series{unswept},
		Goal: differenceAtMost(5), Note: fmt.Sprintf("the sweep was then %.0f s behind", behind),
	})...)
}

// sweepHasDigests waits until the sweep has computed its digests of every table's rows. Until then the sweep does extra
// reads and reports extra ids, which would distort a measurement.
func (s *shop) sweepHasDigests(ctx context.Context) error {
	return retry.Poll(ctx, time.Second, func() (done bool, err error) {
		err = s.db.QueryRow(ctx, "SELECT NOT EXISTS (SELECT FROM tidelta.sweep_bucket WHERE places IS NULL)").Scan(&done)
		return done, err
	})
}

func (s *shop) sweepCaughtUp(ctx context.Context) error {
	return retry.Poll(ctx, time.Second, func() (done bool, err error) {
		err = s.db.QueryRow(ctx, "SELECT count(due_since) = 0 FROM tidelta.sweep").Scan(&done)
		return done, err
	})
}

// secondsUntilShown commits one of unreportedChanges, and returns the seconds until a search shows a changed document.
func (s *shop) secondsUntilShown(ctx context.Context, statement string) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	c := s.nextChange()
	if err := s.db.QueryRow(ctx, "SELECT min(catentry_id) FROM inventory WHERE catentry_id >= $1", c.entry).Scan(&c.entry); err != nil {
		return 0, err
	}
	search := func() ([]byte, error) {
		var reply json.RawMessage
		body := fmt.Appendf(nil, `{"_source":{"excludes":["__meta"]},"query":{"ids":{"values":[%q]}}}`, c.documentID())
		err := s.engine.call(ctx, http.MethodPost, "/"+s.products()+"/_search?filter_path=hits.hits._source", body, &reply)
		return reply, err
	}
	before, err := search()
	if err != nil {
		return 0, err
	}
	if _, err := s.db.Exec(ctx, statement, c.entry); err != nil {
		return 0, err
	}
	return seconds(func() error {
		return retry.Poll(ctx, 250*time.Millisecond, func() (bool, error) {
			now, err := search()
			return !bytes.Equal(now, before), err
		})
	})
}

// databasePercent measures PostgreSQL's CPU use, as a percentage of one core. Meanwhile, every two seconds, it rewrites one entry's
// rows in each large table. The values stay the same, so tidelta writes no document.
func (s *shop) databasePercent(ctx context.Context, window time.Duration) (float64, error) {
	before, begun := s.cpu(), time.Now()
	err := retry.Poll(ctx, 2*time.Second, func() (bool, error) {
		_, err := s.db.Exec(ctx, rewriteEqualValues("= "+strconv.Itoa(sample.FirstEntry+rand.IntN(s.shape.Entries))))
		return time.Since(begun) > window, err
	})
	return 100 * s.cpu().since(before).postgres / time.Since(begun).Seconds(), err
}

// rewriteEqualValues returns SQL that updates rows without changing an indexed value. condition tests catentry_id, as in "< 100".
func rewriteEqualValues(condition string) string {
	return fmt.Sprintf(`UPDATE catentry SET lastupdate = now() WHERE catentry_id %[1]s;
		UPDATE catentdesc SET name = name WHERE catentry_id %[1]s;
		UPDATE catentryattr SET sequence = sequence WHERE catentry_id %[1]s;
		UPDATE catgpenrel SET sequence = sequence WHERE catentry_id %[1]s;
		UPDATE listprice SET listprice = listprice WHERE catentry_id %[1]s;
		UPDATE inventory SET quantity = quantity WHERE catentry_id %[1]s;
		UPDATE offer SET precedence = precedence WHERE catentry_id %[1]s;
		UPDATE offerprice SET price = price WHERE offer_id IN (SELECT offer_id FROM offer WHERE catentry_id %[1]s)`, condition)
}

// equalFeed runs a feed that rewrites rows with the same values. It counts the ids reported by capture or by the sweep.
func (b *bench) equalFeed(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	if err := s.sweepHasDigests(ctx); err != nil {
		return err
	}
	if err := s.tidelta(ctx, "capture", "install"); err != nil {
		return err
	}
	var reported, took float64
	err = s.paused(ctx, func() (err error) { // while tidelta is paused, reported keys stay in the outbox
		took, err = seconds(func() error {
			_, err := s.db.Exec(ctx, rewriteEqualValues("< "+strconv.Itoa(sample.FirstEntry+editedEntries)))
			return err
		})
		if err != nil {
			return err
		}
		if err := retry.Sleep(ctx, countersLag); err != nil {
			return err
		}
		if err := s.sweepCaughtUp(ctx); err != nil {
			return err
		}
		return s.db.QueryRow(ctx, "SELECT coalesce(sum(cardinality(keys)), 0) FROM tidelta.outbox WHERE cause IN ('capture', 'sweep')").Scan(&reported)
	})
	if err != nil {
		return err
	}
	if err := s.tidelta(ctx, "capture", "remove"); err != nil {
		return err
	}
	return b.conclude(ctx, result{
		Measure: "A feed of equal values, with capture", Unit: "keys reported", Ours: series{reported}, Goal: valueAtMost(0),
		Note: fmt.Sprintf("the feed took %.1f s", took),
	})
}

// idleReads counts the rows of the Commerce tables that are read while nothing is written.
func (b *bench) idleReads(ctx context.Context) error {
	s, err := b.indexed(ctx, plainShape(b.Entries))
	if err != nil {
		return err
	}
	if err := s.start("--heal-rate", "1"); err != nil {
		return err
	}
	if err := s.sweepHasDigests(ctx); err != nil {
		return err
	}
	if err := s.wait(ctx); err != nil {
		return err
	}
	if err := s.sweepCaughtUp(ctx); err != nil {
		return err
	}
	if err := retry.Sleep(ctx, countersLag); err != nil {
		return err
	}
	var stored float64
	rowsRead := func() (read float64, err error) {
		err = s.db.QueryRow(ctx, `SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)), sum(greatest(reltuples, 0))
			FROM pg_stat_user_tables JOIN pg_class ON oid = relid WHERE schemaname = 'public'`).Scan(&read, &stored)
		return read, err
	}
	perMinute, err := repeat(b.Repeats, func() (float64, error) {
		before, err := rowsRead()
		if err != nil {
			return 0, err
		}
		if err := retry.Sleep(ctx, b.Window); err != nil {
			return 0, err
		}
		after, err := rowsRead()
		return (after - before) / b.Window.Minutes(), err
	})
	if err != nil {
		return err
	}
	if err := s.start(); err != nil {
		return err
	}
	return b.conclude(ctx, result{
		Measure: "Idle reads, against the rows that there are", Unit: "rows a minute", Ours: perMinute, Baseline: series{stored}, Goal: ratioAtMost(0.05),
	})
}
