package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/retry"
	"tidelta/internal/sample"
)

const (
	// Every fiftieth entry is a probe: an entry that is changed only to measure latency. Feeds leave probes alone.
	probeSpacing = 50
	// searchInterval is the time between searches for a change, and so limits how precisely latency is measured.
	// Searching more often would slow the engine.
	searchInterval = 5 * time.Millisecond
)

// change is one timed edit: it sets a probe entry's MFPARTNUMBER to a unique token. Later tokens sort higher.
type change struct {
	entry     int64
	token     string
	committed time.Time
}

const tokenPrefix = "probe-"

func (s *shop) nextChange() change {
	s.changes++
	const scatter = 7919 // a prime, so that successive changes go to entries that are far apart
	probe := s.changes * scatter % (s.shape.Entries / probeSpacing)
	return change{entry: sample.FirstEntry + int64(probe*probeSpacing), token: fmt.Sprintf("%s%09d", tokenPrefix, s.changes)}
}

func (c change) documentID() string {
	return fmt.Sprintf("%d--1-%d-%d", sample.Store, sample.MasterCatalog, c.entry)
}

// watcher searches an index, as a shopper would, until it has seen each change.
type watcher struct {
	engine engine
	index  string

	mu           sync.Mutex
	unseen       []change
	milliseconds series
}

// The stream method commits changes at a steady rate while the callback `during` runs, even if indexing falls behind. It returns
// each change's latency, in milliseconds, from its commit until a search finds it.
func (s *shop) stream(ctx context.Context, index string, perSecond int, commit func(change) error, during func() error) (series, error) {
	w := &watcher{engine: s.engine, index: index}
	tasks, ctx := errgroup.WithContext(ctx)
	over, committed := make(chan struct{}), make(chan struct{})
	tasks.Go(func() error {
		defer close(over)
		return during()
	})
	tasks.Go(func() error {
		defer close(committed)
		var commits errgroup.Group
		for tick := time.Tick(time.Second / time.Duration(perSecond)); ; {
			select {
			case <-over:
				return commits.Wait()
			case <-tick:
				c := s.nextChange()
				commits.Go(func() error {
					err := commit(c)
					w.expect(c)
					return err
				})
			}
		}
	})
	tasks.Go(func() error {
		return retry.Poll(ctx, searchInterval, func() (bool, error) {
			select {
			case <-committed:
				return w.search(ctx)
			default:
				_, err := w.search(ctx)
				return false, err
			}
		})
	})
	err := tasks.Wait()
	return w.milliseconds, err
}

func (w *watcher) expect(c change) {
	c.committed = time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unseen = append(w.unseen, c)
}

// The search method queries the index once for the changes that have not appeared yet. It returns true if no change was pending.
func (w *watcher) search(ctx context.Context) (none bool, err error) {
	const entry, field = "id.catentry", "identifier.mpn.raw"
	const patience = 10 * time.Minute // far above any latency, so only a lost change fails the run
	w.mu.Lock()
	asked := slices.Clone(w.unseen)
	w.mu.Unlock()
	if len(asked) == 0 {
		return true, nil
	}
	if time.Since(asked[0].committed) > patience {
		return false, fmt.Errorf("a change to entry %d is not searchable after %s", asked[0].entry, patience)
	}
	ids := make([]string, len(asked))
	for i, c := range asked {
		ids[i] = `"` + c.documentID() + `"`
	}
	var reply struct {
		Hits struct {
			Hits []struct{ Fields map[string][]string }
		}
	}
	// Ask for doc values only. Unpacking stored fields would slow the engine that is being measured.
	body := fmt.Appendf(nil, `{"size":%d,"stored_fields":"_none_","docvalue_fields":[%q,%q],"query":{"ids":{"values":[%s]}}}`,
		min(len(ids), 10_000), entry, field, strings.Join(ids, ","))
	if err := w.engine.call(ctx, http.MethodPost, "/"+w.index+"/_search", body, &reply); err != nil {
		return false, err
	}
	now, shown := time.Now(), map[string]string{}
	for _, hit := range reply.Hits.Hits {
		shown[strings.Join(hit.Fields[entry], "")] = strings.Join(hit.Fields[field], "")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unseen = slices.DeleteFunc(w.unseen, func(c change) bool {
		token := shown[strconv.FormatInt(c.entry, 10)]
		seen := strings.HasPrefix(token, tokenPrefix) && token >= c.token
		if seen {
			w.milliseconds = append(w.milliseconds, now.Sub(c.committed).Seconds()*1000)
		}
		return seen
	})
	return false, nil
}
