package consumer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/state"
)

const (
	// BatchSize is the most ids under one ticket.
	BatchSize = 500
	// batchDocuments shrinks a batch when many stores, languages and catalogs multiply each id.
	batchDocuments = 4000
	// readAttempts is how often a batch is read in search of a snapshot that has all its links on
	// record. A feed that keeps adding links could otherwise hold it back for ever.
	readAttempts = 3
	// maxOverruns is how often one id may take too long before it is set aside.
	maxOverruns = 3
)

var errPaused = errors.New("paused")

// batch is ids of one kind whose documents are built from one snapshot.
type batch struct {
	kind event.Kind
	ids  []int64
	run  string // set in a replay, which writes only to that run's indexes
	// mends are the ids whose events repair damage. asked are those of `reindex`, which pass the brake.
	mends, asked map[int64]bool
	// forcedIn has, for each id of a forced repair, the stores in which it passes the brake.
	forcedIn map[int64][]int64
	// tickets has, for each id, the ticket above which a build meets all its events, or noTicket.
	tickets map[int64]int64
	// salvages is set if the documents have failed, and the batch does what can be done without them.
	salvages *failures

	began, firstFailed time.Time // of this attempt, and of the first that failed
	overruns           int       // attempts that took too long, once it is down to one id
	failedWriting      bool      // an attempt failed after it may have sent something
}

// writeFailure is the error of an attempt that got past reading.
type writeFailure struct{ error }

func (f writeFailure) Unwrap() error { return f.error }

// fillsNewIndex reports whether the batch writes only to incoming indexes, and so to none once its run has swapped.
// That ends with a failed attempt: its request may still reach the engine, and must be overwritten even after the swap.
func (b batch) fillsNewIndex() bool { return b.run != "" && b.firstFailed.IsZero() }

// remedy is what is done about an attempt that failed.
type remedy int

const (
	tryAgain remedy = iota
	awaitResume
	split
	setAside
	failRun
)

func isTooSlow(err error) bool { return errors.Is(err, errTooOld) || sql.IsTimeout(err) }

// noteFailure counts a failed attempt, and says what to do about it.
func (b *batch) noteFailure(err error) remedy {
	if errors.Is(err, errPaused) {
		return awaitResume
	}
	b.firstFailed = cmp.Or(b.firstFailed, b.began)
	b.failedWriting = b.failedWriting || errors.As(err, new(writeFailure))
	if isTooSlow(err) && len(b.ids) == 1 {
		b.overruns++
	}
	switch atFault := index.IsRecordFault(err); {
	case len(b.ids) > 1 && (atFault || isTooSlow(err)):
		return split
	case atFault, isTooSlow(err) && b.overruns >= maxOverruns:
		return setAside
	case b.run != "" && (sql.IsQueryError(err) || search.IsBadRequest(err)):
		return failRun
	}
	return tryAgain
}

// settleBatch returns once each id is written or dead-lettered. A batch is never resent: every
// retry reads again, under a new ticket.
func (g *group) settleBatch(ctx context.Context, b batch, done *outcome) error {
	for {
		var next remedy
		err := g.persist(func() error {
			defer g.yield()()
			b.began, next = time.Now(), tryAgain
			err := g.attempt(ctx, b, done)
			if err == nil {
				return nil
			}
			if errors.Is(err, sql.ErrTooLarge) {
				g.sizes.noteTooLarge(b.kind, len(b.ids))
			}
			switch next = b.noteFailure(err); next {
			case awaitResume, split:
				return nil
			case setAside:
				return g.setAside(ctx, b, 0, failures{causes: map[int64]error{b.ids[0]: err}}, done)
			case failRun:
				return state.FailRun(ctx, g.DB, b.run, err)
			}
			return err
		})
		switch {
		case err != nil:
			return err
		case next == split:
			return g.settleHalves(ctx, b, done)
		case next != awaitResume:
			return nil
		}
		if err := retry.Sleep(g.stop, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

// settleHalves narrows a batch down to the id at fault, or to a size that is done in time.
func (g *group) settleHalves(ctx context.Context, b batch, done *outcome) error {
	for ids := range slices.Chunk(b.ids, (len(b.ids)+1)/2) {
		b.ids = ids
		if err := g.settleBatch(ctx, b, done); err != nil {
			return err
		}
	}
	return nil
}

// attempt reads and writes a batch, and then again those of its ids that another batch had claimed.
func (g *group) attempt(ctx context.Context, b batch, done *outcome) (err error) {
	if b.ids, err = g.withoutOvertaken(ctx, b, done); err != nil {
		return err
	}
	for len(b.ids) > 0 {
		r, err := g.readWithLinks(ctx, b, done)
		if err != nil {
			return err
		}
		if b.ids, err = g.write(ctx, b, r, done); err != nil {
			return writeFailure{err}
		}
	}
	return nil
}
