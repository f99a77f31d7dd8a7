// Package attachments extracts the text of products' attachments and stores it in tidelta's schema. Product documents are built
// from the stored text. An asset is one attached file or URL, a row of ATCHAST.
//
//	reader.go   reads the assets that events name, and publishes events for their entries
//	outcome.go  reads one asset, and stops early if its version or content is known
//	keeper.go   publishes retries and healing, and removes unused text
package attachments

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"tidelta/internal/attachments/extract"
	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/producer"
	"tidelta/sql"
	"tidelta/sql/state"
)

// workers is how many assets an instance reads at once. Each worker has a whole file in memory.
const workers = 4

// Reader extracts and stores the text of assets. It is safe for concurrent use, and holds no database lock.
type Reader struct {
	db        *sql.DB
	kafka     *producer.Producer
	extractor *extract.Extractor
	settings  string

	workers  *semaphore.Weighted
	assets   keyLocks[int64]
	contents keyLocks[string]
}

// NewReader validates the options, and connects to no server.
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

// Resume queues assets to be read again if the settings or the parsers' version (extract.Edition) changed since their last read.
func (r *Reader) Resume(ctx context.Context) error {
	ids, err := state.AssetsReadOtherwise(ctx, r.db, r.settings)
	if err != nil {
		return err
	}
	return publish(ctx, r.db, r.kafka, event.Event{IDs: ids, Cause: event.CauseWatch})
}

// request merges all the events in a batch that name the same asset.
type request struct {
	oldest event.Event // latency is measured from this event
	depth  depth
	runs   []string // the rebuilds whose reports must list the asset if it cannot be read
}

// depth is how thoroughly an asset is checked when its row in the database has not changed.
type depth int

const (
	trusting  depth = iota // assume that the asset is unchanged
	ifCheap                // check a local file for a new version, but not a URL
	checking               // check both local files and URLs for a new version
	rereading              // read the content again even if its version is unchanged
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

// Read extracts the text of the events' assets, and queues their entries for indexing. It records unreadable files and goes on.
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
	work.SetLimit(2 * workers) // more than workers, because some goroutines only wait for an asset's lock
	for id, asked := range requests {
		work.Go(func() error { return r.serve(ctx, id, asked) })
	}
	return work.Wait()
}

func (r *Reader) serve(ctx context.Context, id int64, asked request) error {
	// Lock the asset before taking a worker slot. Otherwise requests that wait for one slow asset could occupy every slot.
	defer r.assets.lock(id)()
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

// announce publishes events to reindex an asset's entries. It does nothing if it has already done so for the asset's current
// text, on behalf of an event at least as old as `cause`. It saves that fact only after Kafka has the events,
// so that a crash cannot lose them.
func (r *Reader) announce(ctx context.Context, id int64, asset state.Asset, cause event.Event) error {
	if asset.AnnouncedUnder != nil && !asset.AnnouncedUnder.After(cause.TakenAt) {
		return nil
	}
	entries, err := state.EntriesOfAsset(ctx, r.db, id)
	if err != nil {
		return err
	}
	// Use the bulk lane. In the live lane, these large documents would delay urgent changes such as prices.
	if err := r.kafka.Publish(ctx, cause.FollowUp(index.Product, event.Build, event.Bulk, entries).Pages(event.PageSize)); err != nil {
		return err
	}
	return state.NoteAnnounced(ctx, r.db, id, asset.Revision, cause.TakenAt)
}

// keyLocks is a mutex for each key.
type keyLocks[K comparable] struct{ locked sync.Map }

func (l *keyLocks[K]) lock(key K) (unlock func()) {
	mine := make(chan struct{})
	for {
		other, taken := l.locked.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.locked.Delete(key)
				close(mine)
			}
		}
		<-other.(chan struct{})
	}
}
