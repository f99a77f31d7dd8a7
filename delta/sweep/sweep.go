// Package sweep finds the changes that nobody reported, by comparing the shop's tables with stored digests (hashes of rows).
// It works in three stages. Each stage costs more per row than the one before, and leaves fewer rows for the next:
//
//  1. PostgreSQL's write counters show which tables were written.
//  2. A scan of each such table sums the rows' transaction ids per bucket of 32 keys. A changed sum shows a written bucket.
//  3. The digests in those buckets show which keys have changed: see changes.Tracked.
//
// Digests cannot show a change that was undone between two scans: changes.Receipt says how that is caught.
// Small and large tables are swept separately, so that a large table delays neither `tidelta wait` nor a change to a
// store's settings.
//
//	sweep.go     the jobs, and which table gets the next step
//	table.go     the steps for one table
//	sessions.go  how late the write counters may be
//	budget.go    the limit on the database's load
package sweep

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"tidelta/internal/background"
	"tidelta/sql"
	"tidelta/sql/changes"
)

const (
	// SmallRest is the pause between sweeps of the small tables. It is short because they include the stores' settings.
	SmallRest = 2 * time.Second
	// largeRest is the pause between sweeps of the large tables, so that one scan covers many writes.
	largeRest = 5 * time.Second
	// recheckRest is the pause between calls of changes.Recheck. It gives the consumers time to index the reported keys.
	recheckRest = 5 * time.Second
	// These are the fractions of one database core that each sweeper may use. With overhead, the total stays under 5%.
	smallShare = 0.005
	largeShare = 0.035
	// largeFrom is the row count at which a table or view counts as large, even if it is declared Small.
	// `tidelta wait` scans every small table, so a big one would slow that command down.
	largeFrom = 100_000
)

// Sweep runs only on the leader instance. Once Start has returned, SmallRound and the jobs from Jobs may run concurrently.
type Sweep struct{ small, large *sweeper }

// New prepares a sweep of the small tables and, if large is set, of the large tables too.
func New(db *sql.DB, tracked []changes.Tracked, large bool) *Sweep {
	shared := &sessions{}
	s := &Sweep{small: &sweeper{db: db, tracked: tracked, sessions: shared, alone: !large, budget: newBudget(smallShare)}}
	if large {
		s.large = &sweeper{db: db, tracked: tracked, sessions: shared, large: true, budget: newBudget(largeShare)}
	}
	return s
}

// Start scans each table for the first time. That scan reports no changes, so it must finish before any index is built.
func (s *Sweep) Start(ctx context.Context) error {
	var ids []int64
	for _, t := range s.small.tracked {
		ids = append(ids, t.ID)
	}
	if err := changes.ForgetSweepsExcept(ctx, s.small.db, ids); err != nil {
		return err
	}
	if err := s.small.start(ctx); err != nil || s.large == nil {
		return err
	}
	return s.large.start(ctx)
}

// SmallRound sweeps the written small tables. If `tidelta wait` has asked, it scans them all, because the write counters lag.
func (s *Sweep) SmallRound(ctx context.Context, asked bool) error { return s.small.round(ctx, asked) }

// Jobs returns the background jobs. One sweeps the large tables, if that is enabled, and the other calls changes.Recheck.
func (s *Sweep) Jobs() (jobs []background.Job) {
	if len(s.small.tracked) == 0 {
		return nil
	}
	if s.large != nil {
		round := func(ctx context.Context) error { return s.large.round(ctx, false) }
		jobs = append(jobs, background.Job{Name: "sweep", Turn: round, Rest: background.Every(largeRest)})
	}
	return append(jobs, background.Job{Name: "recheck", Turn: s.recheck, Rest: background.Every(recheckRest)})
}

func (s *Sweep) recheck(ctx context.Context) error {
	settledAt := s.small.settledAt.Load()
	if s.large != nil {
		settledAt = min(settledAt, s.large.settledAt.Load())
	}
	return changes.Recheck(ctx, s.small.db, time.UnixMicro(settledAt))
}

type sweeper struct {
	db       *sql.DB
	tracked  []changes.Tracked
	sessions *sessions
	large    bool // sweeps the large tables, not the small ones
	alone    bool // there is no second sweeper, because large tables are not swept
	budget   budget

	tables    []*table     // a queue: a table moves to the end after its turn
	savedIdle bool         // the last saveDue recorded that no table is due
	settledAt atomic.Int64 // every write before this time (in Unix microseconds) is reported, or marked for a recheck
}

func (s *sweeper) start(ctx context.Context) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	if err := s.describe(ctx, (*table).isUnscanned); err != nil {
		return err
	}
	for _, t := range s.tables {
		if !t.isUnscanned() {
			continue
		}
		err := t.scan(ctx)
		// The background sweep computes a large table's digests later. Computing them here would delay the first index build.
		for err == nil && t.undigested && t.stats.RowCount < largeFrom {
			err = t.digestMore(ctx)
		}
		// An unreadable table must not keep tidelta from starting. Record it as empty, so its rows are reported once readable.
		if sql.IsQueryError(err) || sql.IsDataError(err) || sql.IsTimeout(err) {
			err = changes.Reading{Tracked: t.Tracked}.FirstScan(ctx, s.db)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refresh reads the tables' statistics, and sets s.tables to this sweeper's tables: the small ones or the large ones.
func (s *sweeper) refresh(ctx context.Context) error {
	if len(s.tracked) == 0 {
		return nil
	}
	countedUpTo, err := s.sessions.countedUpTo(ctx, s.db)
	if err != nil {
		return err
	}
	all, err := changes.ReadTableStats(ctx, s.db, s.tracked)
	if err != nil {
		return err
	}
	var outgrown bool
	for _, stats := range all {
		tracked := s.tracked[slices.IndexFunc(s.tracked, func(t changes.Tracked) bool { return t.ID == stats.ID })]
		isThis := func(t *table) bool { return t.ID == stats.ID }
		if large := !tracked.Small && !stats.IsView || stats.RowCount >= largeFrom; large != s.large {
			s.tables = slices.DeleteFunc(s.tables, isThis)
			outgrown = outgrown || s.alone && stats.Scanned
			continue
		}
		if !slices.ContainsFunc(s.tables, isThis) {
			s.tables = append(s.tables, &table{Reading: changes.Reading{Tracked: tracked}, db: s.db, goneRebuilds: tracked.Cascades && !s.large})
		}
		s.tables[slices.IndexFunc(s.tables, isThis)].setStats(stats, countedUpTo)
	}
	// A table has become large, and the sweep of large tables is turned off. Delete the table's sweep state, or the capture
	// triggers would keep storing digests for it.
	if outgrown {
		return changes.ForgetSweepsExcept(ctx, s.db, s.ids())
	}
	return nil
}

func (s *sweeper) ids() (ids []int64) {
	for _, t := range s.tables {
		ids = append(ids, t.ID)
	}
	return ids
}

// describe regenerates the SQL that reads the chosen tables, because the shop may have altered their columns.
func (s *sweeper) describe(ctx context.Context, chosen func(*table) bool) error {
	var readings []*changes.Reading
	for _, t := range s.tables {
		if chosen(t) {
			readings = append(readings, &t.Reading)
		}
	}
	return changes.Describe(ctx, s.db, readings)
}

// round sweeps the due tables (those with writes not yet checked), until none is left or the budget of database time is spent.
// If `tidelta wait` has asked, round sweeps every table and ignores the budget. A table that fails stays due, and blocks no other.
func (s *sweeper) round(ctx context.Context, asked bool) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	if asked {
		for _, t := range s.tables {
			t.startOver()
		}
	}
	var errs []error
	var failed []*table
	// s.describe runs after the budget check. If it ran before, it could use up the budget, and no table would ever be swept.
	for first := true; asked || s.budget.left() > 0; first = false {
		began := time.Now()
		if first {
			if err := s.describe(ctx, (*table).isDue); err != nil {
				return err
			}
		}
		t := s.next(failed)
		if t == nil {
			break
		}
		err := t.step(ctx)
		if !asked {
			s.budget.spend(time.Since(began))
		}
		if err != nil {
			t.startOver()
			failed = append(failed, t)
			if asked || sql.Code(err) != sql.LockNotAvailable {
				errs = append(errs, err)
			}
		}
	}
	s.updateSettledAt()
	return errors.Join(append(errs, s.saveDue(ctx))...)
}

// The next method picks the table to work on. Due tables take turns, so that a feed into one does not delay the rest.
// If none is due and there is budget to spare, it picks a table whose digests are not all computed yet.
func (s *sweeper) next(failed []*table) *table {
	at := slices.IndexFunc(s.tables, func(t *table) bool { return t.isDue() && !slices.Contains(failed, t) })
	if at < 0 && s.budget.left() > burst/2 {
		at = slices.IndexFunc(s.tables, func(t *table) bool { return t.undigested && !slices.Contains(failed, t) })
	}
	if at < 0 {
		return nil
	}
	t := s.tables[at]
	s.tables = append(slices.Delete(s.tables, at, at+1), t)
	return t
}

func (s *sweeper) updateSettledAt() {
	earliest := int64(math.MaxInt64)
	for _, t := range s.tables {
		earliest = min(earliest, t.settledAt.UnixMicro())
	}
	s.settledAt.Store(earliest)
}

// saveDue stores, for `tidelta status`, how long each table has been due.
func (s *sweeper) saveDue(ctx context.Context) error {
	idle := !slices.ContainsFunc(s.tables, (*table).isDue)
	if idle && s.savedIdle {
		return nil
	}
	dueFor := make([]*time.Duration, len(s.tables))
	for i, t := range s.tables {
		if t.isDue() {
			dueFor[i] = new(time.Since(t.dueSince()))
		}
	}
	err := changes.SaveSweepDue(ctx, s.db, s.ids(), dueFor)
	s.savedIdle = idle && err == nil
	return err
}
