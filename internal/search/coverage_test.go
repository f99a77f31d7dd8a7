package search

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/elastic/go-elasticsearch/v8/esapi"

	"tidelta/internal/testing/testbed"
)

// newTestIndex makes an index on the real engine, and returns once one of its shards can be searched.
func newTestIndex(t *testing.T, settings object) (*Client, string) {
	client, name := clientOf(t, testbed.Setting(t, "TIDELTA_SEARCH_URL")), fmt.Sprint("shards-", time.Now().UnixNano())
	body := object{"settings": settings, "mappings": object{"properties": object{entryField: object{"type": "keyword"}}}}
	testbed.Must(t, client.call(t.Context(), esapi.IndicesCreateRequest{Index: name, WaitForActiveShards: "0", Body: jsonBody(body)}, nil))
	t.Cleanup(func() { testbed.Must(t, client.DeleteIndex(context.Background(), name)) })
	testbed.Must(t, client.call(t.Context(), esapi.ClusterHealthRequest{Index: []string{name}, WaitForActiveShards: "1"}, nil))
	return client, name
}

func everyRead(ctx context.Context, c *Client, index string) map[string]error {
	return map[string]error{
		"count":        second(c.Count(ctx, index)),
		"multi-search": second(c.SearchAll(ctx, []Search{{Alias: index, Body: object{"size": 10}}})),
		"scroll":       c.ScanIDs(ctx, index, func([]string) error { return nil }),
		"multi-get":    second(c.Get(ctx, index, strings.Fields("a b c d e f g h"))),
		"search":       c.search(ctx, esapi.SearchRequest{Index: []string{index}}, &coverage{}),
		"refresh":      c.Refresh(ctx, index),
	}
}

func TestNoReadTakesPartOfAnIndexForTheWhole(t *testing.T) {
	// The test engine has one node, and the index allows one shard per node. So one of the two shards stays unassigned.
	_, name := newTestIndex(t, object{"number_of_shards": 2, "number_of_replicas": 0, "routing.allocation.total_shards_per_node": 1})
	engine, err := url.Parse(testbed.Setting(t, "TIDELTA_SEARCH_URL"))
	testbed.Must(t, err)
	// On a refresh, the real engine would wait a minute for the missing shard. This proxy sends the engine's reply without waiting.
	proxy := http.NewServeMux()
	proxy.Handle("/", httputil.NewSingleHostReverseProxy(engine))
	proxy.HandleFunc("/{index}/_refresh", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"_shards":{"total":2,"successful":1,"failed":0}}`)
	})
	server := httptest.NewServer(proxy)
	defer server.Close()

	for read, err := range everyRead(t.Context(), clientOf(t, server.URL), name) {
		if err == nil || IsBadRequest(err) || IsMissing(err) {
			t.Errorf("a %s gives %v, want an error that is worth a retry", read, err)
		}
	}
}

func TestAReplicaWithoutANodeFailsNoRead(t *testing.T) {
	client, name := newTestIndex(t, object{"number_of_shards": 1, "number_of_replicas": 1})
	for read, err := range everyRead(t.Context(), client, name) {
		if err != nil {
			t.Errorf("a %s gives %v", read, err)
		}
	}
}

func TestASearchThatIsCutShortFails(t *testing.T) {
	const shards = `"_shards":{"total":2,"successful":2,"failed":0}`
	for what, reply := range map[string]string{
		"a time limit":                  `"timed_out":true,` + shards,
		"a shard lost before its fetch": `"hits":{"total":{"value":2},"hits":[]},` + shards,
	} {
		client := clientOf(t, newFakeNode(t, http.StatusOK, `{"responses":[{`+reply+`}],`+reply+`}`).URL)
		reads := everyRead(t.Context(), client, "index")
		if reads["multi-search"] == nil || reads["scroll"] == nil {
			t.Errorf("%s gives %v", what, reads)
		}
	}
}
