package search

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tidelta/internal/retry"
	"tidelta/internal/testing/testbed"
)

// fakeNode is a server that gives every request the same response. With status 0 it hangs up instead.
type fakeNode struct {
	*httptest.Server
	requests atomic.Int64
	last     atomic.Value // the path and body of the last request
}

func newFakeNode(t *testing.T, status int, reply string) *fakeNode {
	n := &fakeNode{}
	n.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		n.last.Store(r.URL.Path + " " + string(body))
		n.requests.Add(1)
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(n.Close)
	return n
}

func clientOf(t *testing.T, urls ...string) *Client {
	client, err := New(Config{URL: strings.Join(urls, ",")})
	testbed.Must(t, err)
	return client
}

func TestAnErrorKeepsItsCause(t *testing.T) {
	for reply, want := range map[string]string{
		`{"error":"no handler found","status":403}`:                                                "no handler found",
		`{"Message":"User: anonymous is not authorized"}`:                                          "403 Forbidden: User: anonymous is not authorized",
		"<h1>Blocked\r\n by \x1bpolicy</h1>" + longText:                                            "<h1>Blocked by policy</h1>",
		"you sent Basic bWU6czNjcmV0, which is me:s3cret":                                          "you sent Basic ***, which is me:***",
		`{"error":{"type":"a","reason":"b","caused_by":{"type":"c","reason":null}}}`:               "403 a: b: c",
		`{"error":{"type":"a","reason":"all shards failed","root_cause":[{"reason":"too many"}]}}`: "all shards failed: too many",
	} {
		client, err := New(Config{URL: newFakeNode(t, http.StatusForbidden, reply).URL, Username: "me", Password: "s3cret"})
		testbed.Must(t, err)
		if err := client.Ping(t.Context()); !strings.Contains(fmt.Sprint(err), want) || len(err.Error()) > 400 {
			t.Errorf("%.100q gives %.500q, want %q", reply, err, want)
		}
	}
}

var longText = strings.Repeat("and so on ", 1000)

func TestACancelledCallBlamesNoServer(t *testing.T) {
	client := clientOf(t, newFakeNode(t, http.StatusOK, "{}").URL)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := client.Ping(ctx); !errors.Is(err, context.Canceled) || retry.ServerOf(err) != "" || strings.Contains(err.Error(), "TIDELTA") {
		t.Errorf("a cancellation gives %v", err)
	}
	ctx, cancel = context.WithTimeout(t.Context(), 0)
	defer cancel()
	if err := client.Ping(ctx); retry.ServerOf(err) == "" || !strings.Contains(err.Error(), "in time") {
		t.Errorf("a time-out gives %v", err)
	}
}

func TestAliasesAreAskedOfOurIndexesAlone(t *testing.T) {
	node := newFakeNode(t, http.StatusOK, "{}")
	_, err := clientOf(t, node.URL).Aliases(t.Context(), "auth")
	if err != nil || node.last.Load() != "/auth.*/_alias/auth.* " {
		t.Errorf("asked for %q: %v", node.last.Load(), err)
	}
}

func TestTheSettingListsURLs(t *testing.T) {
	for setting, want := range map[string][]string{
		"http://a:9200/":                        {"http://a:9200"},
		"http://a:9200, https://b/search,":      {"http://a:9200", "https://b/search"},
		"http://a\r\nhttp://b\n":                {"http://a", "http://b"},
		"http://me:pa,ss@a,http://me:pa,ss@b:1": {"http://a", "http://b:1"},
		"http://a:9200,b:9200":                  nil,
		"a:9200,http://b":                       nil,
	} {
		var got []string
		if client, err := New(Config{URL: setting}); err == nil {
			for url := range client.Nodes() {
				got = append(got, url)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", setting, got, want)
		}
	}
}

func TestFailover(t *testing.T) {
	const taken = `{"items":[{"index":{"status":201}}],"docs":[{}]}`
	write := func(c *Client) error {
		var bulk Bulk
		bulk.Add("index", "id", 1, []byte(`{"name":"whole"}`))
		return second(c.Send(t.Context(), &bulk))
	}
	stopped := func() *fakeNode {
		node := newFakeNode(t, 0, "")
		node.Close()
		return node
	}

	t.Run("a write that reached no node goes to the next", func(t *testing.T) {
		good := newFakeNode(t, http.StatusOK, taken)
		if err := write(clientOf(t, stopped().URL, stopped().URL, good.URL)); err != nil || !strings.Contains(good.last.Load().(string), "whole") {
			t.Errorf("got %v, %q", err, good.last.Load())
		}
	})
	for _, status := range []int{0, http.StatusServiceUnavailable} {
		t.Run(fmt.Sprint("a write that may have arrived is not sent again, and the next goes elsewhere, after ", status), func(t *testing.T) {
			bad, good := newFakeNode(t, status, ""), newFakeNode(t, http.StatusOK, taken)
			client := clientOf(t, bad.URL, good.URL)
			if write(client) == nil || good.requests.Load() > 0 {
				t.Error("it was sent again")
			}
			if err := errors.Join(write(client), write(client)); err != nil || bad.requests.Load() != 1 {
				t.Errorf("got %v, with %d requests to the failing node", err, bad.requests.Load())
			}
		})
		t.Run(fmt.Sprint("a read is repeated whole, after ", status), func(t *testing.T) {
			good := newFakeNode(t, http.StatusOK, taken)
			_, err := clientOf(t, newFakeNode(t, status, "").URL, good.URL).Get(t.Context(), "index", []string{"id"})
			if err != nil || good.last.Load() != `/index/_mget {"ids":["id"]}` {
				t.Errorf("got %v, %q", err, good.last.Load())
			}
		})
	}
	t.Run("a refusal is no reason to move, and each node is tried once", func(t *testing.T) {
		a, b := newFakeNode(t, http.StatusBadGateway, ""), newFakeNode(t, http.StatusBadGateway, "")
		if clientOf(t, newFakeNode(t, http.StatusForbidden, "").URL, a.URL).Ping(t.Context()) == nil || clientOf(t, a.URL, b.URL).Ping(t.Context()) == nil {
			t.Error("a ping succeeded")
		}
		if a.requests.Load() != 1 || b.requests.Load() != 1 {
			t.Errorf("the nodes had %d and %d requests", a.requests.Load(), b.requests.Load())
		}
	})
}
