package index_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/internal/testing/testbed"
)

// testIndex is a temporary index on the real engine. It is deleted when the test ends.
type testIndex struct {
	t      *testing.T
	name   string
	client *search.Client
}

func newClient(t *testing.T) *search.Client {
	t.Helper()
	client, err := search.New(search.Config{URL: testbed.Setting(t, "TIDELTA_SEARCH_URL")})
	testbed.Must(t, err)
	return client
}

func newIndex(t *testing.T, s *testShop, kind event.Kind) *testIndex {
	t.Helper()
	x := &testIndex{t, s.Name + "." + string(kind), newClient(t)}
	testbed.Must(t, x.client.CreateIndex(t.Context(), x.name, index.Of(kind).Definition(), search.IndexOptions{}, search.Meta{}))
	t.Cleanup(func() { testbed.Must(t, x.client.DeleteIndex(context.Background(), x.name)) })
	return x
}

func indexed(t *testing.T, s *testShop, kind event.Kind) *testIndex {
	t.Helper()
	x := newIndex(t, s, kind)
	x.add(s.build(kind))
	return x
}

func (x *testIndex) mapFields(fields ...search.Field) (full bool) {
	x.t.Helper()
	full, err := x.client.MapFields(x.t.Context(), x.name, x.name, fields)
	testbed.Must(x.t, err)
	return full
}

func (x *testIndex) add(all documents) {
	x.t.Helper()
	var bulk search.Bulk
	var fields []search.Field
	for _, d := range all {
		testbed.Must(x.t, d.Err)
		bulk.Add(x.name, d.ID, 1, d.Body)
		fields = append(fields, d.Fields...)
	}
	x.mapFields(fields...)
	refusals, err := x.client.Send(x.t.Context(), &bulk)
	testbed.Must(x.t, err)
	for _, refusal := range refusals {
		x.t.Errorf("refused: %v", refusal.Err)
	}
	testbed.Must(x.t, x.client.Refresh(x.t.Context(), x.name))
}

func (x *testIndex) request(method, endpoint, body string) []byte {
	x.t.Helper()
	url := testbed.Setting(x.t, "TIDELTA_SEARCH_URL") + "/" + x.name + "/" + endpoint
	request, err := http.NewRequestWithContext(x.t.Context(), method, url, strings.NewReader(body))
	testbed.Must(x.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	testbed.Must(x.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	testbed.Must(x.t, err)
	if response.StatusCode != http.StatusOK {
		x.t.Fatalf("%s: %s", body, reply)
	}
	return reply
}

type hit struct {
	ID     string           `json:"_id"`
	Fields map[string][]any `json:"fields"`
}

func (x *testIndex) search(body string) (hits []hit) {
	x.t.Helper()
	testbed.Must(x.t, json.Unmarshal([]byte(at(x.t, x.request(http.MethodPost, "_search", body), "hits.hits")), &hits))
	return hits
}

// sources returns each hit's database id, which is the last part of its _id.
func sources(hits []hit) (ids []string) {
	for _, h := range hits {
		ids = append(ids, h.ID[strings.LastIndex(h.ID, "-")+1:])
	}
	return ids
}

// finds runs each query in want, and checks the hits. The expected ids are sorted and separated by spaces.
func (x *testIndex) finds(want map[string]string) {
	x.t.Helper()
	for query, ids := range want {
		found := sources(x.search(`{"size":100,"query":` + query + `}`))
		slices.Sort(found)
		equal(x.t, query, strings.Join(found, " "), ids)
	}
}
