package consumer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/retry"
	"tidelta/internal/search"
	"tidelta/sql"
	"tidelta/sql/changes"
	"tidelta/sql/state"
	"tidelta/transforms"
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
	// salvages is set if the documents have failed, and the batch does what can be done without them.
	salvages *failures

	began, firstFailed time.Time // of this attempt, and of the first that failed
	overruns           int       // attempts that took too long, once it is down to one id
}

// fillsNewIndex reports whether nothing but a change can have written the batch's ids to its
// targets. A failed attempt may still land, so its redo has to delete as well, even after the swap.
func (b batch) fillsNewIndex() bool { return b.run != "" && b.firstFailed.IsZero() }

// reading is what a batch's snapshot held.
type reading struct {
	state.BatchState
	begun   time.Time
	ticket  int64
	timings []sql.Timing
	rows    *index.Batch // nil if there is nothing to write to
	// servingNames has the index that serves each alias, whether or not the batch writes to it.
	servingNames map[state.AliasKey]string
}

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

func (g *group) attempt(ctx context.Context, b batch, done *outcome) error {
	for attempt := 1; ; attempt++ {
		last := attempt == readAttempts
		r, err := g.read(ctx, b, last)
		if err != nil {
			return err
		}
		if len(r.UnrecordedLinks)+len(r.UnsetAlarms) > 0 {
			if err := changes.Remember(ctx, g.DB, r.UnrecordedLinks, r.UnsetAlarms); err != nil {
				return err
			}
		}
		if len(r.UnrecordedLinks) > 0 {
			if !last {
				continue
			}
			// Widening may have missed these documents, so a later batch must build them once more.
			done.mu.Lock()
			done.again = append(done.again, b.ids...)
			done.mu.Unlock()
		}
		return g.write(ctx, b, r, done)
	}
}

// read takes a ticket and reads the batch's rows, unless links must be recorded first.
func (g *group) read(ctx context.Context, b batch, despiteLinks bool) (reading, error) {
	r := reading{begun: time.Now(), servingNames: map[state.AliasKey]string{}}
	err := g.DB.WithTicket(ctx, func(snap *sql.Snapshot) (err error) {
		defer func() { r.ticket, r.timings = snap.Ticket, snap.Timings }()
		if r.BatchState, err = state.ReadBatchState(ctx, snap, b.kind, b.ids, index.Of(b.kind).Needs); err != nil {
			return err
		}
		if r.Paused {
			return errPaused
		}
		for _, t := range r.Targets {
			if t.State == state.Serving {
				r.servingNames[t.AliasKey] = t.Name
			}
		}
		if r.Targets, err = g.targets(b, r.Targets); err != nil {
			return err
		}
		if len(r.Targets) == 0 || len(r.UnrecordedLinks) > 0 && !despiteLinks {
			return nil
		}
		stores, err := g.Builder.Stores(ctx, snap)
		if err != nil {
			return err
		}
		stores = slices.DeleteFunc(stores, func(store transforms.Store) bool {
			return !slices.ContainsFunc(r.Targets, func(t state.Target) bool { return t.AliasKey == index.KeyOf(b.kind, store.ID) })
		})
		g.sizes.note(b.kind, stores)
		if b.salvages != nil {
			r.rows, err = g.Builder.ReadWithdrawn(ctx, snap, b.kind, stores, b.ids, errUnbuilt)
		} else {
			r.rows, err = g.Builder.Read(ctx, snap, b.kind, stores, b.ids)
		}
		return err
	})
	return r, err
}

// targets picks the indexes that the batch is written to.
func (g *group) targets(b batch, all []state.Target) ([]state.Target, error) {
	var chosen []state.Target
	for _, t := range all {
		if !t.Written() || t.Kind != b.kind || b.run != "" && t.Run != b.run || b.fillsNewIndex() && t.State != state.Incoming {
			continue
		}
		if err := cmp.Or(index.CheckFormat(t), g.Builder.CheckSettings(t)); err != nil {
			return nil, err
		}
		chosen = append(chosen, t)
	}
	return chosen, nil
}

// batchSizes remembers how many documents an id of each kind made last time.
type batchSizes struct{ views sync.Map }

func (s *batchSizes) note(kind event.Kind, stores []transforms.Store) {
	views := 0
	for _, store := range stores {
		views += index.Views(kind, store)
	}
	s.views.Store(kind, max(views, 1))
}

func (s *batchSizes) next(kind event.Kind) int {
	views, known := s.views.Load(kind)
	if !known {
		return BatchSize / 10
	}
	return max(1, min(BatchSize, batchDocuments/views.(int)))
}
