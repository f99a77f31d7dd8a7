package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"tidelta/internal/web/query"
)

//go:embed heavy_replies.sql
var heavyReplies string

const (
	lumaProducts = query.Root + "/api/v2/products?storeId=1&"
	ordinaryPage = lumaProducts + "limit=24&categoryId=16" // "Women", a category of the Luma sample catalog
	// The constant heavy is the id of the very large product in heavy_replies.sql.
	heavy  = "900000"
	family = lumaProducts + "catalogId=10001&id=" + heavy
	// retryPause is how long a simulated client waits between requests. The client is greedy, and ignores Retry-After.
	retryPause = 100 * time.Millisecond
)

// A burden is a load on the Query API: several clients that each repeat one request.
type burden struct {
	name    string
	clients int
	request func(ctx context.Context, f *storefront, client int) (served bool, err error)
}

func (s *shop) burdens(ctx context.Context) ([]burden, error) {
	rows, _ := s.db.Query(ctx, "SELECT 'id=' || catentry_id FROM catentry WHERE catenttype_id = 'ProductBean' AND catentry_id < "+heavy) // CollectRows returns the error
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	everyProduct := lumaProducts + strings.Join(ids, "&")
	var choices, headers string
	for i := range 100 {
		choices += "&facet=" + url.QueryEscape(fmt.Sprintf(`facets.%d.value.raw:"%s"`, i, strings.Repeat("x", 500)))
	}
	for i := range 7000 {
		headers += fmt.Sprintf("h%d:\r\n", i)
	}
	const start = " HTTP/1.1\r\nHost: shop\r\n"
	return []burden{
		{fmt.Sprintf("24 calls for %d products", len(ids)), 24, calling(everyProduct)},
		{"24 calls for a family of 15,000", 24, calling(family)},
		{"24 calls for 20,000 categories", 24, calling(query.Root + "/api/v2/categories?storeId=1&catalogId=10001&depthAndLimit=*")},
		{"24 calls for all suggestions", 24, calling(query.Root + "/store/1/sitecontent/suggestions?catalogId=10001")},
		{"100 pages of 500 rows", 100, calling(lumaProducts + "limit=500&facetLimit=-1&searchTerm=and")},
		{"24 pages with 100 chosen facets", 24, calling(ordinaryPage + choices)},
		{"8 calls for that family under filters of a million entries", 8, func(ctx context.Context, f *storefront, client int) (bool, error) {
			return calling(fmt.Sprint(family, "&contractId=", 1+client%4))(ctx, f, client)
		}},
		{"200 clients that read no reply", 200, stalling("GET " + everyProduct + start + "\r\n")},
		{"3,000 idle connections", 3000, stalling("")},
		{"500 unfinished requests of 60 KB", 500, stalling("GET /" + start + headers)},
	}, err
}

// The calling function returns a client that requests a URL path and reads the whole reply. The only HTTP status
// that the client treats as an error is a 503 without a Retry-After header.
func calling(path string) func(context.Context, *storefront, int) (bool, error) {
	return func(ctx context.Context, f *storefront, _ int) (bool, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url+path, nil)
		if err != nil {
			return false, err
		}
		request.Header.Set("Accept-Encoding", "gzip, zstd")
		response, err := f.http.Do(request)
		if err != nil {
			return false, err
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") == "" {
			return false, errors.New("a refusal has no Retry-After")
		}
		_, err = io.Copy(io.Discard, response.Body)
		return response.StatusCode == http.StatusOK, err
	}
}

// The stalling function returns a client that sends the text, and then keeps the connection open without reading the reply.
func stalling(text string) func(context.Context, *storefront, int) (bool, error) {
	return func(ctx context.Context, f *storefront, _ int) (bool, error) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(f.url, "http://"))
		if err != nil {
			return false, err
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, text) // the server may hang up
		<-ctx.Done()
		return false, nil
	}
}

// queryMemory measures the peak memory of a new `tidelta query` under each kind of request load, and then under all at once.
func (b *bench) queryMemory(ctx context.Context) error {
	s, err := b.lumaWith(ctx, "bench_luma_heavy", heavyReplies)
	if err != nil {
		return err
	}
	burdens, err := s.burdens(ctx)
	if err != nil {
		return err
	}
	for i := range burdens {
		if err := b.underBurdens(ctx, burdens[i].name, burdens[i:i+1]); err != nil {
			return err
		}
	}
	return errors.Join(b.underBurdens(ctx, "all of those at once", burdens), b.closeShop())
}

func (b *bench) underBurdens(ctx context.Context, name string, burdens []burden) error {
	f, err := b.shop.startQuery(ctx, "--query-token", queryToken)
	if err != nil {
		return err
	}
	defer f.stop()
	f.http.Transport = withToken{f.http.Transport}

	window, cancel := context.WithTimeout(ctx, b.Window)
	defer cancel()
	var served, others, broken atomic.Int64
	var clients sync.WaitGroup
	for _, burden := range burdens {
		for client := range burden.clients {
			clients.Go(func() {
				for window.Err() == nil {
					switch isServed, err := burden.request(window, f, client); {
					case window.Err() != nil:
					case err != nil:
						broken.Add(1)
					case isServed:
						served.Add(1)
					default:
						others.Add(1)
					}
					_ = lasting(window, retryPause)() // an error only means that the measuring period has ended
				}
			})
		}
	}
	var milliseconds series
	failed := 0
	for window.Err() == nil {
		took, err := seconds(func() error { return f.get(ctx, ordinaryPage) })
		milliseconds = append(milliseconds, 1000*took)
		if err != nil {
			failed++
			_ = lasting(window, retryPause)() // an error only means that the measuring period has ended
		}
	}
	clients.Wait()

	peak, err := (&shop{running: f.process}).peakMegabytes()
	note := fmt.Sprintf("%d served, %d refused, %d cut off; a shopper meanwhile had %d of %d pages, p50 %.0f ms",
		served.Load(), others.Load(), broken.Load(), len(milliseconds)-failed, len(milliseconds), milliseconds.percentile(0.5))
	b.report.add(result{Measure: "Peak memory of `tidelta query`, " + name, Unit: "MB", Ours: series{peak}, Goal: valueAtMost(256), Note: note})
	return err
}
