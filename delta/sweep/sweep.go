// Package sweep finds the changes that nobody reported, by comparing the source tables with digests
// of how they were. Each step costs more for a row than the one before, and narrows down the rows for the next:
//
//  1. The write counters say which tables to read.
//  2. A scan of such a table, which hashes no column, says which buckets of keys were written.
//  3. The digests of those buckets say which keys have changed in a column that we use.
//
// A change that was undone between two scans leaves the digests as they were. The steps notice that one may have
// been, and the work that was done meanwhile is then done again: see changes.Recheck.
//
// Small and large tables are swept apart, so that neither `wait` nor a store's settings wait for a large table.
package sweep

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"tidelta/internal/retry"
	"tidelta/sql"
	"tidelta/sql/changes"
)

const (
	// SmallRest and largeRest are the pauses between two readings of the counters.
	SmallRest, largeRest = 2 * time.Second, 5 * time.Second
	// recheckRest is the pause between two calls of changes.Recheck.
	recheckRest = 5 * time.Second
	// The shares of a database core that the two sweeps may take. The rest of 5% is for reading the counters,
	// and for spending the time that a budget has saved up.
	smallShare, largeShare = 0.005, 0.035
	// A table that is declared small, or is a view, counts as large from this many rows.
	largeFrom = 100_000
)

// Sweep is the leader's. Start comes first, and then SmallRound, RunLarge and RunRechecks may run side by side.
type Sweep struct{ small, large *sweeper }

// New prepares a sweep of the small tables, and with large of the others too.
func New(db *sql.DB, tracked []changes.Tracked, large bool) *Sweep {
	shared := &sessions{}
	s := &Sweep{small: &sweeper{db: db, tracked: tracked, sessions: shared, alone: !large, budget: newBudget(smallShare)}}
	if large {
		s.large = &sweeper{db: db, tracked: tracked, sessions: shared, large: true, budget: newBudget(largeShare)}
	}
	return s
}

// Start makes the first scan of any table that has had none. It must end before an index is built, or
// a change between the build and that scan would be lost.
func (s *Sweep) Start(ctx context.Context) error {
	var ids []int64
	for _, t := range s.small.tracked {
		ids = append(ids, t.ID)
	}
	if err := changes.SweepOnly(ctx, s.small.db, ids); err != nil {
		return err
	}
	if err := s.small.start(ctx); err != nil || s.large == nil {
		return err
	}
	return s.large.start(ctx)
}

// SmallRound sweeps the small tables that were written. If `wait` has asked it reads them all,
// whatever that costs, since counters lag.
func (s *Sweep) SmallRound(ctx context.Context, asked bool) error { return s.small.round(ctx, asked) }

// RunLarge sweeps the large tables, if they are swept, until ctx ends.
func (s *Sweep) RunLarge(ctx context.Context, retries *retry.Tracker) error {
	if s.large == nil {
		return nil
	}
	return retry.Poll(ctx, largeRest, func() (bool, error) {
		return false, retries.Until(ctx, "sweep", func() error { return s.large.round(ctx, false) })
	})
}

// RunRechecks reports again the work that may have read a state which passed between two scans, until ctx ends.
func (s *Sweep) RunRechecks(ctx context.Context, retries *retry.Tracker) error {
	if len(s.small.tracked) == 0 {
		return nil
	}
	return retry.Poll(ctx, recheckRest, func() (bool, error) {
		return false, retries.Until(ctx, "recheck", func() error { return s.recheck(ctx) })
	})
}

func (s *Sweep) recheck(ctx context.Context) error {
	settledAt := s.small.settledAt.Load()
	if s.large != nil {
		settledAt = min(settledAt, s.large.settledAt.Load())
	}
	return changes.Recheck(ctx, s.small.db, time.UnixMicro(settledAt))
}

// sweeper sweeps the tables of one size.
type sweeper struct {
	db       *sql.DB
	tracked  []changes.Tracked
	sessions *sessions
	large    bool
	alone    bool // the other size is not swept
	budget   budget

	tables    []*table     // in the order of their turns
	upToDate  bool         // the database was last told that no table is due
	settledAt atomic.Int64 // the earliest of the tables', in microseconds
}

func (s *sweeper) start(ctx context.Context) error {
	if err := s.refresh(ctx); err != nil {
		return err
	}
	fresh := slices.DeleteFunc(slices.Clone(s.tables), func(t *table) bool { return t.counters.Begun })
	if err := s.describe(ctx, fresh); err != nil {
		return err
	}
	for _, t := range fresh {
		err := t.scan(ctx, s.db)
		// Digests of many rows would hold up the build, so they are left to later rounds.
		for err == nil && t.undigested && t.counters.RowCount < largeFrom {
			err = t.digestMore(ctx, s.db, false)
		}
		// A table that cannot be read must not hold up the others. Later rounds report its error. It counts as
		// empty until then, since a later first scan would miss what had changed since the build.
		if sql.IsQueryError(err) || sql.IsDataError(err) || sql.IsTimeout(err) {
			err = changes.Reading{Tracked: t.Tracked}.Begin(ctx, s.db)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refresh reads the counters, and with them which tables are of this size.
func (s *sweeper) refresh(ctx context.Context) error {
	if len(s.tracked) == 0 {
		return nil
	}
	countedUpTo, err := s.sessions.countedUpTo(ctx, s.db)
	if err != nil {
		return err
	}
	all, err := changes.ReadCounters(ctx, s.db, s.tracked)
	if err != nil {
		return err
	}
	var unswept bool
	for _, counters := range all {
		tracked := s.tracked[slices.IndexFunc(s.tracked, func(t changes.Tracked) bool { return t.ID == counters.ID })]
		at := slices.IndexFunc(s.tables, func(t *table) bool { return t.ID == counters.ID })
		if large := !tracked.Small && !counters.IsView || counters.RowCount >= largeFrom; large != s.large {
			s.tables = slices.DeleteFunc(s.tables, func(t *table) bool { return t.ID == counters.ID })
			unswept = unswept || s.alone && counters.Begun
			continue
		}
		if at < 0 {
			at, s.tables = len(s.tables), append(s.tables, &table{Reading: changes.Reading{Tracked: tracked}})
		}
		s.tables[at].count(counters, countedUpTo)
	}
	if unswept { // drop what is stored of a table that has grown large, or capture's notes on it would pile up
		return changes.SweepOnly(ctx, s.db, s.ids())
	}
	return nil
}

func (s *sweeper) ids() (ids []int64) {
	for _, t := range s.tables {
		ids = append(ids, t.ID)
	}
	return ids
}

// describe reads how the database has some tables now.
func (s *sweeper) describe(ctx context.Context, tables []*table) error {
	if len(tables) == 0 {
		return nil
	}
	var tracked []changes.Tracked
	for _, t := range tables {
		tracked = append(tracked, t.Tracked)
	}
	descriptions, err := changes.Describe(ctx, s.db, tracked)
	if err != nil {
		return err
	}
	for _, t := range tables {
		t.Description = descriptions[t.ID]
	}
	return nil
}

// round works until nothing is due or the budget is spent. A table that fails stays due, and stops no other.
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
	if asked || s.budget.left() > 0 {
		begun := time.Now()
		if err := s.describe(ctx, slices.DeleteFunc(slices.Clone(s.tables), func(t *table) bool { return t.dueSince().IsZero() })); err != nil {
			return err
		}
		if !asked {
			s.budget.spend(time.Since(begun))
		}
		errs = s.work(ctx, asked)
	}
	s.noteSettled()
	return errors.Join(append(errs, s.noteDue(ctx))...)
}

func (s *sweeper) noteSettled() {
	earliest := int64(math.MaxInt64)
	for _, t := range s.tables {
		earliest = min(earliest, t.settledAt.UnixMicro())
	}
	s.settledAt.Store(earliest)
}

func (s *sweeper) work(ctx context.Context, asked bool) (errs []error) {
	var failed []*table
	// The first step is paid for with what was left before the tables were described.
	for first := true; first || asked || s.budget.left() > 0; first = false {
		t := s.next(failed)
		if t == nil {
			break
		}
		begun := time.Now()
		// A deletion from a small table must show after a `wait`. The rows that it cascaded to may be in a large
		// table, which `wait` does not sweep, so it rebuilds the stores.
		err := t.step(ctx, s.db, t.Cascades && !s.large)
		if !asked {
			s.budget.spend(time.Since(begun))
		}
		if err != nil {
			t.startOver()
			if failed = append(failed, t); asked || sql.Code(err) != sql.LockNotAvailable {
				errs = append(errs, err)
			}
		}
	}
	return errs
}

// next gives the tables that are due a step each in turn, so that a feed into one holds up no other.
// Missing digests are made only with time to spare.
func (s *sweeper) next(failed []*table) *table {
	at := slices.IndexFunc(s.tables, func(t *table) bool { return !t.dueSince().IsZero() && !slices.Contains(failed, t) })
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

func (s *sweeper) noteDue(ctx context.Context) error {
	due := map[int64]time.Time{}
	for _, t := range s.tables {
		if since := t.dueSince(); !since.IsZero() {
			due[t.ID] = since
		}
	}
	if s.upToDate && len(due) == 0 {
		return nil
	}
	err := changes.NoteSweepDue(ctx, s.db, s.ids(), due)
	s.upToDate = err == nil && len(due) == 0
	return err
}
