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

type node struct {
	url       string
	transport esapi.Transport
}

// The failover transport sends every request to one node, and moves to the next only when that node fails.
// With round-robin, one broken node would fail every task that takes several requests.
type failover struct {
	nodes    []node
	current  atomic.Int64
	warnings rate.Sometimes
}

const warningInterval = time.Minute

// Perform tries the other nodes if the current node fails and the request is safe to repeat.
func (f *failover) Perform(request *http.Request) (*http.Response, error) {
	if len(f.nodes) == 1 {
		return f.nodes[0].transport.Perform(request)
	}
	ctx, count := request.Context(), int64(len(f.nodes))
	at := f.current.Load()
	for left := count - 1; ; left-- {
		attempt := request.Clone(ctx) // cloned because the transport writes its node's address into the URL
		if request.GetBody != nil {
			attempt.Body, _ = request.GetBody() // cannot fail, because the body is in memory
		}
		response, err := f.nodes[at].transport.Perform(attempt)
		if err == nil && !slices.Contains(unavailable, response.StatusCode) || errors.Is(ctx.Err(), context.Canceled) {
			return response, err
		}
		next := (at + 1) % count
		if f.current.CompareAndSwap(at, next) {
			f.warnings.Do(func() {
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

// The unavailable statuses come from a node that is cut off from its cluster, or from a proxy that cannot reach its node.
var unavailable = []int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// mayRepeat reports whether a request is safe to send again: it only reads, or it was never sent.
// A scroll request does not count as a read, because repeating it would skip a page.
func mayRepeat(request *http.Request, err error) bool {
	var network *net.OpError
	neverSent := errors.As(err, &network) && network.Op == "dial"
	reads := request.Method == http.MethodGet || slices.Contains([]string{"_search", "_msearch", "_mget"}, path.Base(request.URL.Path))
	return (neverSent || reads) && (request.Body == nil || request.GetBody != nil)
}

// Nodes yields each configured URL, in order, with a client that uses only that URL.
func (c *Client) Nodes() iter.Seq2[string, *Client] {
	return func(yield func(string, *Client) bool) {
		for _, n := range c.transport.nodes {
			if !yield(n.url, newClient([]node{n}, c.hideSecrets)) {
				return
			}
		}
	}
}
