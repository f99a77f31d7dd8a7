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
	// An id becomes a dead letter after maxOverruns timeouts. A single timeout may only mean that the server was slow.
	maxOverruns = 3
	// pausedRest is how often a paused batch checks for `tidelta resume`.
	pausedRest = 250 * time.Millisecond
)

var errPaused = errors.New("paused")

// A batch is a set of ids of one kind. Their documents are built from one database snapshot.
type batch struct {
	kind    event.Kind
	ids     []int64          // sorted
	run     string           // if set, only the indexes of the rebuild with this id are written
	repairs map[int64]repair // the ids whose documents may be damaged in the engine
	salvage items            // the ids that just became dead letters, if this batch cleans up after them (see setAside)

	began         time.Time
	firstFailed   time.Time // when the first failed attempt began
	overruns      int       // how often this batch has timed out with only one id in it
	failedWriting bool      // an attempt failed while writing, so some of its documents may have reached the engine
}

// A repair is a forced rewrite of an id's documents. Its fields say in which stores the writes bypass the brake.
type repair struct {
	everywhere bool    // `tidelta reindex` asked for the id, so the brake is bypassed in every store
	stores     []int64 // the stores for which the operator overrode the brake with `--force`
}

func (r repair) passesBrake(store int64) bool {
	return r.everywhere || slices.Contains(r.stores, store)
}

// mustWrite reports whether an id must be written even if the ledger shows no change. That is needed if a document may be damaged
// in the engine, or if a write that seemed to fail may have recreated a deleted document.
func (b batch) mustWrite(id int64) bool {
	_, isRepair := b.repairs[id]
	return isRepair || b.failedWriting || b.salvage != nil
}

func (b batch) items() items {
	all := make(items, len(b.ids))
	for i, id := range b.ids {
		all[i] = &item{id: id, mustWrite: b.mustWrite(id), repair: b.repairs[id]}
	}
	return all
}

// writeFailure wraps an error from the writing phase of a batch.
type writeFailure struct{ error }

func (f writeFailure) Unwrap() error { return f.error }

type remedy int

const (
	none remedy = iota
	tryAgain
	awaitResume
	split
	setAside
	failRun
)

func isTooSlow(err error) bool { return errors.Is(err, errTooOld) || sql.IsTimeout(err) }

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

// The settle method retries a batch until each id is written or is a dead letter. A retry rereads the rows, under a new ticket.
func (g *group) settle(ctx context.Context, b batch, end *roundEnd) error {
	return retry.InHalves(b.ids, func(ids []int64) (bool, error) {
		part := b
		part.ids = ids
		var next remedy
		err := retry.Poll(g.stop, pausedRest, func() (bool, error) {
			err := g.persist(func() (err error) {
				next, err = g.attemptInTurn(ctx, &part, end)
				return err
			})
			return next != awaitResume, err
		})
		if next == split { // pass the failure on to both halves, so that they overwrite whatever the failed attempt wrote
			b.firstFailed, b.failedWriting = part.firstFailed, part.failedWriting
		}
		return next == split, err
	})
}

// attemptInTurn attempts the batch once. A batch outside the live lane first waits briefly for the live lane to be idle.
// An error means that the batch must be retried.
func (g *group) attemptInTurn(ctx context.Context, b *batch, end *roundEnd) (remedy, error) {
	if g.topic.Lane != event.Live {
		defer g.traffic.enterOther(g.stop)()
	}
	b.began = time.Now()
	err := g.attempt(ctx, *b, end)
	if err == nil {
		return none, nil
	}
	if errors.Is(err, sql.ErrTooLarge) {
		g.sizes.noteTooLarge(b.kind, len(b.ids))
	}
	next := b.noteFailure(err)
	switch next {
	case awaitResume, split:
		err = nil
	case setAside:
		err = g.setAside(ctx, *b, 0, items{{id: b.ids[0], outcome: failed, failure: err}}, end)
	case failRun:
		err = state.FailRun(ctx, g.DB, b.run, err)
	}
	return next, err
}

// The attempt method reads a batch's rows and writes its documents. It repeats both for any id that a newer batch has claimed.
func (g *group) attempt(ctx context.Context, b batch, end *roundEnd) error {
	for len(b.ids) > 0 {
		r, err := g.readWithLinks(ctx, b, end)
		if err != nil || r.rows == nil {
			return err
		}
		b.ids, err = g.write(ctx, b, r, end)
		if err != nil {
			return writeFailure{err}
		}
	}
	return nil
}
