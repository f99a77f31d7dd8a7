package search

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"golang.org/x/time/rate"
)

// node is one URL of the cluster.
type node struct {
	url       string
	transport esapi.Transport
}

// failover sends every request to one node, and moves to the next when that one fails. Taking the
// nodes in turn would be worse: a task that makes several calls would hit the failing node on every try.
type failover struct {
	nodes   []node
	current atomic.Int64
	seldom  rate.Sometimes
}

func newFailover(nodes []node) *failover {
	return &failover{nodes: nodes, seldom: rate.Sometimes{Interval: time.Minute}}
}

// Perform tries the other nodes too, if the request only reads or cannot have been received.
func (f *failover) Perform(request *http.Request) (*http.Response, error) {
	if len(f.nodes) == 1 {
		return f.nodes[0].transport.Perform(request)
	}
	ctx, count := request.Context(), int64(len(f.nodes))
	at := f.current.Load()
	for left := count - 1; ; left-- {
		attempt := request.Clone(ctx) // the transport writes its node into the URL
		if request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // the body is in memory
		}
		response, err := f.nodes[at].transport.Perform(attempt)
		if err == nil && !slices.Contains(unavailable, response.StatusCode) || errors.Is(ctx.Err(), context.Canceled) {
			return response, err
		}
		next := (at + 1) % count
		if f.current.CompareAndSwap(at, next) {
			f.seldom.Do(func() {
				slog.Warn("a node of the search engine fails", "node", f.nodes[at].url, "next", f.nodes[next].url)
			})
		}
		if left == 0 || ctx.Err() != nil || !mayRepeat(request, err) {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		at = next
	}
}

// unavailable are the statuses of a node that has lost its cluster, or of a proxy that has lost its node.
var unavailable = []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// mayRepeat is false of a write that may have arrived, and of a scroll, which would skip a page.
func mayRepeat(request *http.Request, err error) bool {
	var network *net.OpError
	neverSent := errors.As(err, &network) && network.Op == "dial"
	reads := request.Method == http.MethodGet || slices.Contains([]string{"_search", "_msearch", "_mget"}, path.Base(request.URL.Path))
	return (neverSent || reads) && (request.Body == nil || request.GetBody != nil)
}

// Nodes returns a client for each URL alone, with that URL, in the order of the setting.
func (c *Client) Nodes() iter.Seq2[string, *Client] {
	return func(yield func(string, *Client) bool) {
		for _, n := range c.transport.nodes {
			if !yield(n.url, newClient([]node{n}, c.hideSecrets)) {
				return
			}
		}
	}
}
