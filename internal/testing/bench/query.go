package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tidelta/internal/retry"
	"tidelta/internal/sample"
	"tidelta/internal/web/query"
)

// shoppers is how many clients call the Query API at once, which is enough to keep every core busy.
const shoppers = 16

// storefront is a running `tidelta query`, with an HTTP client for it.
type storefront struct {
	url     string
	process *exec.Cmd
	http    *http.Client
}

func (s *shop) startQuery(ctx context.Context, flags ...string) (*storefront, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	f := &storefront{
		url:     "http://" + free.Addr().String(),
		process: s.command(ctx, append([]string{"query", "--query-listen", free.Addr().String()}, flags...)...),
		http:    &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: shoppers, DisableCompression: true}},
	}
	f.process.Stderr = os.Stderr
	if err := errors.Join(free.Close(), f.process.Start()); err != nil {
		return nil, err
	}
	return f, retry.Poll(ctx, 50*time.Millisecond, func() (bool, error) {
		if !alive(f.process.Process.Pid) {
			return false, errors.New("`tidelta query` has ended")
		}
		return f.get(ctx, "/readyz") == nil, nil
	})
}

func (f *storefront) stop() { _ = errors.Join(f.process.Process.Kill(), f.process.Wait()) }

func (f *storefront) get(ctx context.Context, path string) error {
	return engine{url: f.url, http: f.http}.call(ctx, http.MethodGet, path, nil, nil)
}

func productsPath(parameter, value string) string {
	return fmt.Sprintf("%s/api/v2/products?storeId=%d&catalogId=%d&limit=24&%s=%s", query.Root, sample.Store, sample.MasterCatalog, parameter, url.QueryEscape(value))
}

// categoryPages returns the URL paths of four category pages at each of the catalog's three levels. It picks the first four
// categories of each level, because they have the most products.
func categoryPages() (paths []string) {
	for _, level := range []int{0, 100, 10_000} {
		for n := range 4 {
			paths = append(paths, productsPath("categoryId", fmt.Sprint(sample.FirstDepartment+level+n)))
		}
	}
	return paths
}

func keywordSearches() (paths []string) {
	for _, typed := range []string{
		"jackets", "tent", "hammock", "red boots", "wool socks", "summit backpack", "leather gloves", "blue cotton shirt",
		"hiking trousers", "fernwick cap", "sandels", fmt.Sprint("SKU-", sample.FirstEntry),
	} {
		paths = append(paths, productsPath("searchTerm", typed))
	}
	return paths
}

// engineRequests returns the _msearch bodies that `tidelta query` sends to the engine for each URL path. A proxy records them.
func (s *shop) engineRequests(ctx context.Context, paths []string) (requests [][][]byte, err error) {
	target, err := url.Parse(s.engine.url)
	if err != nil {
		return nil, err
	}
	sent, forward := make(chan []byte, 100), httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // on an error the body is incomplete, so the engine will refuse it
		sent <- body
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	f, err := s.startQuery(ctx, "--search-url", proxy.URL)
	if err != nil {
		return nil, err
	}
	defer f.stop()
	// Request the first path twice, and discard the first result. On its first request, a new process sends extra searches
	// to load the store's settings.
	for _, path := range append(paths[:1:1], paths...) {
		if err := f.get(ctx, path); err != nil {
			return nil, err
		}
		var bodies [][]byte
		for len(sent) > 0 {
			bodies = append(bodies, <-sent)
		}
		requests = append(requests, bodies)
	}
	return requests[1:], nil
}

var timeOfCall = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// sendDirectly sends recorded requests straight to the engine, and returns the seconds taken. It updates the timestamps in the
// requests, as the Query API would, so that the engine cannot answer from a cache.
func (s *shop) sendDirectly(ctx context.Context, recorded [][]byte) (float64, error) {
	var bodies [][]byte
	now := []byte(time.Now().UTC().Format(time.RFC3339Nano))
	for _, body := range recorded {
		bodies = append(bodies, timeOfCall.ReplaceAllLiteral(body, now))
	}
	return seconds(func() (err error) {
		for _, body := range bodies {
			err = errors.Join(err, s.engine.call(ctx, http.MethodPost, "/_msearch", body, nil))
		}
		return err
	})
}

// againstEngine measures the Query API's overhead. It alternately times an API request, and the same searches sent to the engine.
func (b *bench) againstEngine(ctx context.Context, f *storefront, name string, paths []string) ([]result, error) {
	requests, err := b.shop.engineRequests(ctx, paths)
	if err != nil {
		return nil, err
	}
	var ours, direct series
	for range 1 + b.Repeats { // the extra first run warms the engine, and is dropped
		var through, bare, calls float64
		for end := time.Now().Add(b.Window); time.Now().Before(end); {
			for i, path := range paths {
				call, err := seconds(func() error { return f.get(ctx, path) })
				sent, failure := b.shop.sendDirectly(ctx, requests[i])
				if err := errors.Join(err, failure); err != nil {
					return nil, err
				}
				through += call
				bare += sent
				calls++
			}
		}
		ours, direct = append(ours, 1000*through/calls), append(direct, 1000*bare/calls)
	}
	most := len(slices.MaxFunc(requests, func(x, y [][]byte) int { return len(x) - len(y) }))
	return []result{
		{Measure: name + " against its engine requests", Unit: "ms", Ours: ours[1:], Baseline: direct[1:], Goal: ratioAtMost(1.3)},
		{Measure: name + ", most round trips", Ours: series{float64(most)}, Goal: valueAtMost(2)},
	}, nil
}

// The crowd method calls the Query API nonstop from many clients, until `during` returns. It returns each request's duration.
func (f *storefront) crowd(ctx context.Context, paths []string, during func() error) (milliseconds series, err error) {
	var done atomic.Bool
	var adding sync.Mutex
	var group errgroup.Group
	for shopper := range shoppers {
		group.Go(func() error {
			for turn := shopper * len(paths) / shoppers; ; turn++ {
				took, err := seconds(func() error { return f.get(ctx, paths[turn%len(paths)]) })
				adding.Lock()
				milliseconds = append(milliseconds, 1000*took)
				adding.Unlock()
				if err != nil || done.Load() {
					return err
				}
			}
		})
	}
	err = during()
	done.Store(true)
	err = errors.Join(err, group.Wait())
	return milliseconds, err
}

func (f *storefront) underCrowd(ctx context.Context, when string, times int, paths []string, during func() error) (line result, err error) {
	line = result{Measure: fmt.Sprintf("p99 of %d shoppers, %s", shoppers, when), Unit: "ms"}
	line.Ours, err = repeat(times, func() (float64, error) {
		begun := time.Now()
		milliseconds, err := f.crowd(ctx, paths, during)
		line.Note = fmt.Sprintf("last run: %.0f calls a second, p50 %.0f ms", float64(len(milliseconds))/time.Since(begun).Seconds(), milliseconds.percentile(0.5))
		return milliseconds.percentile(0.99), err
	})
	return line, err
}

func (b *bench) queryAgainstEngine(ctx context.Context) error {
	s, err := b.indexed(ctx, usualShape(b.Entries))
	if err != nil {
		return err
	}
	f, err := s.startQuery(ctx)
	if err != nil {
		return err
	}
	defer f.stop()
	pages, err := b.againstEngine(ctx, f, "A category page", categoryPages())
	if err != nil {
		return err
	}
	searches, err := b.againstEngine(ctx, f, "A keyword search", keywordSearches())
	if err != nil {
		return err
	}

	mixed := slices.Concat(categoryPages(), keywordSearches())
	idle, err := f.underCrowd(ctx, "idle", b.Repeats, mixed, lasting(ctx, b.Window))
	if err != nil {
		return err
	}
	fed, err := f.underCrowd(ctx, "during a feed", b.LongRepeats, mixed, func() error { return s.feed(ctx) })
	if err != nil {
		return err
	}
	return b.conclude(ctx, slices.Concat(pages, searches, []result{idle, fed})...)
}
