// Package attachments keeps the text of products' attachments in our schema, where documents are
// built from it.
//
//	reader.go   takes the assets that events name, and has their entries rebuilt
//	outcome.go  reads one asset, as little of it as it can
//	keeper.go   asks for retries and healing, and removes what is no longer used
package attachments

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tidelta/internal/attachments/extract"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// workers is how many assets an instance reads at once, and so how many files it holds in memory.
const workers = 4

// Reader is safe for concurrent use. It holds no snapshot and no lock of the database.
type Reader struct {
	db        *sql.DB
	kafka     *producer.Producer
	extractor *extract.Extractor
	settings  string

	workers  *semaphore.Weighted
	assets   turns[int64]
	contents turns[string]
}

// NewReader checks the options, and touches no server.
func NewReader(db *sql.DB, kafka *producer.Producer, options extract.Options) (*Reader, error) {
	extractor, err := extract.New(options)
	if err != nil {
		return nil, err
	}
	hosts := slices.Sorted(slices.Values(options.AllowedHosts))
	settings := sha256.Sum256(fmt.Appendf(nil, "%q %q %t %d", options.Root, hosts, options.TikaURL != "", extract.Edition))
	return &Reader{
		db: db, kafka: kafka, extractor: extractor,
		settings: fmt.Sprintf("%x", settings[:8]), workers: semaphore.NewWeighted(workers),
	}, nil
}

// Resume asks for the assets that were last read with other settings, or by an older tidelta.
func (r *Reader) Resume(ctx context.Context) error {
	ids, err := state.AssetsReadOtherwise(ctx, r.db, r.settings)
	if err != nil {
		return err
	}
	return ask(ctx, r.db, r.kafka, event.Event{IDs: ids, Cause: event.CauseWatch})
}

// request is what the events of a round want of one asset.
type request struct {
	oldest event.Event // the events that rebuild its entries take their TakenAt from this one
	depth  depth
	runs   []string // that want a failure in their report
}

// depth is how thoroughly an asset is checked when its row in the database has not changed.
type depth int

const (
	trusting  depth = iota // it is not checked
	ifCheap                // a file is checked for a new version, but no server is called
	checking               // any source is checked for a new version
	rereading              // and its content is read whatever its version
)

func depthOf(e event.Event) depth {
	switch {
	case e.Action == event.Build:
		return trusting
	case e.Cause.Traits().Asked:
		return rereading
	case e.Cause.Traits().Routine:
		return checking
	}
	return ifCheap
}

// Read returns once each asset has an outcome, and the events that rebuild its entries are on
// their topic. A file that cannot be read is an outcome, not an error.
func (r *Reader) Read(ctx context.Context, events []event.Event) error {
	requests := map[int64]request{}
	for _, e := range events {
		for _, id := range e.IDs {
			asked, known := requests[id]
			if !known || e.TakenAt.Before(asked.oldest.TakenAt) {
				asked.oldest = e
			}
			asked.depth = max(asked.depth, depthOf(e))
			if e.Run != "" {
				asked.runs = append(asked.runs, e.Run)
			}
			requests[id] = asked
		}
	}
	var work errgroup.Group
	work.SetLimit(2 * workers)
	for id, asked := range requests {
		work.Go(func() error { return r.serve(ctx, id, asked) })
	}
	return work.Wait()
}

func (r *Reader) serve(ctx context.Context, id int64, asked request) error {
	// The asset is locked before a worker is taken, so that requests for one slow asset do not use up the workers.
	defer r.assets.take(id)()
	if err := r.workers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.workers.Release(1)

	asset, err := state.ReadAsset(ctx, r.db, id)
	if err == nil && r.needsRefresh(asset, asked.depth) {
		asset, err = r.refresh(ctx, id, asset, asked.depth)
	}
	if errors.Is(err, sql.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if asset.Last.Failure != "" && len(asked.runs) > 0 {
		if err := state.NoteUnreadAsset(ctx, r.db, asked.runs, asset.Last); err != nil {
			return err
		}
	}
	return r.announce(ctx, id, asset, asked.oldest)
}

// announce asks for an asset's entries to be rebuilt, unless an event at least as old as cause has already
// asked. That is recorded only after Kafka has the events, so a crash in between repeats them.
func (r *Reader) announce(ctx context.Context, id int64, asset state.Asset, cause event.Event) error {
	if asset.AnnouncedUnder != nil && !asset.AnnouncedUnder.After(cause.TakenAt) {
		return nil
	}
	entries, err := state.EntriesOfAsset(ctx, r.db, id)
	if err != nil {
		return err
	}
	// In the bulk lane, because long documents would slow the prices.
	if err := r.kafka.Publish(ctx, cause.FollowUp(index.Product, event.Build, event.Bulk, entries).Pages(event.PageSize)); err != nil {
		return err
	}
	return state.NoteAnnounced(ctx, r.db, id, asset.Revision, cause.TakenAt)
}
