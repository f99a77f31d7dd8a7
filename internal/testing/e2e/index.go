package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/testing/model"
	"tidelta/internal/testing/testbed"
)

// Engine sends a request to the search engine, and returns the reply's status and body.
func (s *Shop) Engine(method, path, body string) (int, []byte) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.engineURL+path, strings.NewReader(body))
	testbed.Must(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	testbed.Must(s.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	testbed.Must(s.t, err)
	return response.StatusCode, reply
}

// MustEngine sends a request to the engine, and fails the test on an error. If reply is not nil, it gets the decoded response.
func (s *Shop) MustEngine(method, path, body string, reply any) {
	s.t.Helper()
	status, text := s.Engine(method, path, body)
	if status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	if reply != nil {
		testbed.Must(s.t, json.Unmarshal(text, reply))
	}
}

// Path returns the engine's URL path for an alias. The alias is given without the env, as in "1.product".
func (s *Shop) Path(alias string) string { return "/" + s.Env + "." + alias }

// Hit is a search result.
type Hit struct {
	ID      string          `json:"_id"`
	Index   string          `json:"_index"`
	Version int64           `json:"_version"`
	Source  json.RawMessage `json:"_source"`
}

type searchReply struct {
	ScrollID string `json:"_scroll_id"`
	Hits     struct {
		Hits []Hit `json:"hits"`
	} `json:"hits"`
}

// Search returns the hits of a query. It does not refresh the index, so it sees what a shopper would see.
func (s *Shop) Search(alias, query string) []Hit {
	s.t.Helper()
	var reply searchReply
	s.MustEngine(http.MethodPost, s.Path(alias)+"/_search", `{"size":10000,"version":true,"query":`+query+`}`, &reply)
	return reply.Hits.Hits
}

// Count returns how many documents a query finds.
func (s *Shop) Count(alias, query string) int {
	s.t.Helper()
	var reply struct{ Count int }
	s.MustEngine(http.MethodPost, s.Path(alias)+"/_count", `{"query":`+query+`}`, &reply)
	return reply.Count
}

// All is the query that finds everything.
const All = `{"match_all":{}}`

// Find returns a searchable document. Its Source is nil if there is none.
func (s *Shop) Find(alias, id string) Hit {
	s.t.Helper()
	return append(s.Search(alias, fmt.Sprintf(`{"ids":{"values":[%q]}}`, id)), Hit{})[0]
}

// Field returns the JSON of one field of a searchable document, or "" if it is absent. path is dotted, as in "prices.offer.usd".
func (s *Shop) Field(alias, id, path string) string {
	s.t.Helper()
	value := s.Find(alias, id).Source
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(value, &object) // a value that is not an object leaves the map empty
		value = object[key]
	}
	return string(value)
}

// Expect checks one field of a searchable document against the wanted JSON. path is dotted, as in "prices.offer.usd".
func (s *Shop) Expect(alias, id, path, want string) {
	s.t.Helper()
	if got := s.Field(alias, id, path); got != want {
		s.t.Errorf("%s %s: %s is %.500s, want %.500s", alias, id, path, got, want)
	}
}

// Aliases returns the index behind each of the shop's aliases.
func (s *Shop) Aliases() map[string]string {
	s.t.Helper()
	var reply map[string]struct{ Aliases map[string]any }
	s.MustEngine(http.MethodGet, "/_alias/"+s.Env+".*", "", &reply)
	indexes := map[string]string{}
	for index, entry := range reply {
		for alias := range entry.Aliases {
			indexes[strings.TrimPrefix(alias, s.Env+".")] = index
		}
	}
	return indexes
}

// Indexes lists every index that has the env in its name.
func (s *Shop) Indexes() []string {
	s.t.Helper()
	var reply map[string]any
	s.MustEngine(http.MethodGet, "/*"+s.Env+"*/_alias", "", &reply)
	return slices.Sorted(maps.Keys(reply))
}

// Documents returns everything that is searchable, by alias and _id.
func (s *Shop) Documents() map[string]map[string]json.RawMessage {
	s.t.Helper()
	documents := map[string]map[string]json.RawMessage{}
	for alias := range s.Aliases() {
		documents[alias] = map[string]json.RawMessage{}
		var page searchReply
		s.MustEngine(http.MethodPost, s.Path(alias)+"/_search?scroll=5m", `{"size":5000,"sort":"_doc"}`, &page)
		for len(page.Hits.Hits) > 0 {
			for _, hit := range page.Hits.Hits {
				documents[alias][hit.ID] = hit.Source
			}
			next := fmt.Sprintf(`{"scroll":"5m","scroll_id":%q}`, page.ScrollID)
			page = searchReply{}
			s.MustEngine(http.MethodPost, "/_search/scroll", next, &page)
		}
		s.Engine(http.MethodDelete, "/_search/scroll", fmt.Sprintf(`{"scroll_id":%q}`, page.ScrollID))
	}
	return documents
}

// Differences lists how the searchable documents differ from those that the reference model builds from the database.
func (s *Shop) Differences() []string {
	s.t.Helper()
	shop, err := model.Load(s.t.Context(), s.Conn)
	testbed.Must(s.t, err)
	return model.Diff(shop.Documents(time.Now()), s.Documents())
}

// ExpectModel checks that the searchable documents equal those that the reference model builds from the database.
func (s *Shop) ExpectModel() {
	s.t.Helper()
	s.ExpectNone(s.Differences())
}

// ExpectNone fails the test if the list of differences from the model is not empty.
func (s *Shop) ExpectNone(differences []string) {
	s.t.Helper()
	if len(differences) > 0 {
		s.t.Fatalf("%d differences from the model:\n%s", len(differences), strings.Join(differences[:min(len(differences), 15)], "\n"))
	}
}
