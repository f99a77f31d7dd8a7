package luma

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/retry"
	"tidelta/internal/testing/e2e"
	"tidelta/internal/testing/testbed"
)

// traffic counts the work of two background clients: one keeps renaming an item, and the other keeps searching for it.
type traffic struct {
	committed, seen, searches atomic.Int64
}

func startTraffic(t *testing.T, s *e2e.Shop) (tr *traffic, stop func()) {
	tr = &traffic{}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	repeat := func(interval time.Duration, step func() error) {
		running.Go(func() {
			if err := retry.Poll(ctx, interval, func() (bool, error) { return false, step() }); ctx.Err() == nil {
				t.Error(err)
			}
		})
	}
	conn := testbed.Connect(t, s.URL)
	repeat(250*time.Millisecond, func() error {
		take := tr.committed.Load() + 1
		_, err := conn.Exec(t.Context(), fmt.Sprintf("UPDATE catentdesc SET name = '%d' WHERE catentry_id = 10001", take)+e2e.EntryRow(10001, "U"))
		tr.committed.Store(take)
		return err
	})
	repeat(50*time.Millisecond, func() error { return tr.search(s) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return tr, stop
}

func (tr *traffic) search(s *e2e.Shop) error {
	status, body := s.Engine(http.MethodPost, s.Path("1.product")+"/_search", `{"track_total_hits":true,"size":1,"_source":"name.raw",
		"query":{"bool":{"must":{"match_all":{}},"should":{"ids":{"values":["1--1-10001-10001"]}}}}}`)
	var reply struct {
		Hits struct {
			Total struct{ Value int }
			Hits  []struct {
				Source struct{ Name struct{ Raw string } } `json:"_source"`
			}
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || status != http.StatusOK || reply.Hits.Total.Value != 8160 {
		return fmt.Errorf("a search failed or fell short: %d %.300s", status, body)
	}
	// The item is renamed to 1, 2, 3 and so on. Its original name does not parse as a number, and counts as 0.
	take, _ := strconv.ParseInt(reply.Hits.Hits[0].Source.Name.Raw, 10, 64)
	if before := tr.seen.Swap(take); take < before {
		return fmt.Errorf("the item went back from take %d to %d", before, take)
	}
	tr.searches.Add(1)
	return nil
}

func (tr *traffic) flows(t *testing.T) {
	t.Helper()
	take := tr.committed.Load() + 1
	e2e.Eventually(t, "a new change is searchable", func() bool { return tr.seen.Load() >= take })
}

func TestRebuildsOfLumaUnderTrafficSurviveKillsAndShowNoShortSearch(t *testing.T) {
	testbed.Long(t)
	s := e2e.NewShop(t, testbed.Luma(t))
	engine := s.ProxyEngine()
	isReplay := func(r *http.Request, body []byte) bool {
		return r.URL.Path == "/_bulk" && bytes.Contains(body, []byte(`-10001-11500"`))
	}

	// The first build goes through the same phases as a rebuild, so check it in the same way.
	reached, _ := engine.Stall(isReplay)
	instance := s.Start()
	e2e.Eventually(t, "the first build is under way", reached)
	if aliases := s.Aliases(); len(aliases) > 0 {
		t.Fatalf("a half-built index is searchable: %v", aliases)
	}
	instance.Kill()
	engine.Intercept(nil)
	instance = s.Start()
	s.Wait()

	tr, stop := startTraffic(t, s)
	isSwap := func(r *http.Request, _ []byte) bool { return r.URL.Path == "/_aliases" }
	for _, step := range []struct {
		phase string
		at    func(*http.Request, []byte) bool
		kill  bool
	}{
		{"replaying", isReplay, false},
		{"preparing", func(r *http.Request, _ []byte) bool {
			return r.Method == http.MethodPut && strings.Contains(r.URL.Path, ".2.category.")
		}, true},
		{"replaying", isReplay, true},
		{"checking", func(r *http.Request, _ []byte) bool {
			return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/_settings")
		}, true},
		{"swapping", isSwap, true},
		// In this case the engine performs the swap, but tidelta never gets the response.
		{"swapping", func(r *http.Request, body []byte) bool {
			if isSwap(r, body) {
				s.Engine(r.Method, r.URL.Path, string(body))
			}
			return isSwap(r, body)
		}, true},
	} {
		old := s.Aliases()
		reached, release := engine.Stall(step.at)
		command := s.Launch("rebuild")
		e2e.Eventually(t, "the run is "+step.phase, func() bool {
			return reached() && s.Int("SELECT count(*) FROM tidelta.run WHERE phase = $1", step.phase) == 1
		})
		tr.flows(t)
		if step.kill {
			instance.Kill()
			engine.Intercept(nil)
			instance = s.Start()
		} else {
			release()
		}
		if command.Exit() != 0 {
			t.Fatalf("%s: %s", step.phase, command.Log())
		}
		for alias, index := range s.Aliases() {
			if index == old[alias] {
				t.Errorf("%s: %s has not moved", step.phase, alias)
			}
		}
		tr.flows(t)
		s.Must("verify")
	}
	stop()
	s.Wait()
	s.ExpectModel()
	if indexes := s.Indexes(); len(indexes) != 2*len(s.Aliases()) {
		t.Errorf("want the serving indexes and those before them, got %q", indexes)
	}
	t.Logf("%d changes, %d searches", tr.committed.Load(), tr.searches.Load())
}
