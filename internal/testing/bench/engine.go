package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/goccy/go-json"
	"golang.org/x/sync/errgroup"

	"tidelta/internal/search"
)

// The engine type is tidelta's search client, plus a plain HTTP client for the baseline measurements, which bypass tidelta.
type engine struct {
	*search.Client
	url  string
	http *http.Client
}

func newEngine(url string) (engine, error) {
	client, err := search.New(search.Config{URL: url})
	return engine{client, url, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16, DisableCompression: true}}}, err
}

func (e engine) call(ctx context.Context, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, e.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := e.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %.500s", method, path, text)
	case err != nil || reply == nil:
		return err
	}
	return json.Unmarshal(text, reply)
}

func (e engine) bulk(ctx context.Context, index string, body []byte, refresh bool) error {
	var reply struct{ Errors bool }
	err := e.call(ctx, http.MethodPost, fmt.Sprintf("/%s/_bulk?filter_path=errors&refresh=%t", index, refresh), body, &reply)
	if reply.Errors {
		return errors.New("the engine refused a document of a baseline")
	}
	return err
}

// load sends bulk requests over several connections at once, and returns when their documents are searchable.
func (e engine) load(ctx context.Context, index string, requests [][]byte, connections int) error {
	senders, sending := errgroup.WithContext(ctx)
	senders.SetLimit(connections)
	for _, body := range requests {
		senders.Go(func() error { return e.bulk(sending, index, body, false) })
	}
	if err := senders.Wait(); err != nil {
		return err
	}
	return e.Refresh(ctx, index)
}

type document struct {
	ID     string          `json:"_id"`
	Source json.RawMessage `json:"_source"`
}

func (e engine) allDocuments(ctx context.Context, index string) (documents []document, err error) {
	path, body := "/"+index+"/_search?scroll=1m", []byte(`{"size":5000,"sort":"_doc"}`)
	for {
		var page struct {
			ScrollID string `json:"_scroll_id"`
			Hits     struct{ Hits []document }
		}
		if err := e.call(ctx, http.MethodPost, path, body, &page); err != nil {
			return nil, err
		}
		path, body = "/_search/scroll", fmt.Appendf(nil, `{"scroll":"1m","scroll_id":%q}`, page.ScrollID)
		if len(page.Hits.Hits) == 0 {
			return documents, e.call(ctx, http.MethodDelete, path, fmt.Appendf(nil, `{"scroll_id":%q}`, page.ScrollID), nil)
		}
		documents = append(documents, page.Hits.Hits...)
	}
}

// The requests type groups operations into the bodies of bulk requests. Each body has a fixed number of operations, not of
// bytes. The engine gives each request one thread, so a few huge requests would leave cores idle.
type requests struct {
	bodies     [][]byte
	operations int
}

func (r *requests) add(operation, id string, body []byte) {
	const perRequest = 1000
	r.operations++
	if r.operations%perRequest == 1 {
		r.bodies = append(r.bodies, nil)
	}
	last := &r.bodies[len(r.bodies)-1]
	*last = append(append(fmt.Appendf(*last, "{%q:{\"_id\":%q}}\n", operation, id), body...), '\n')
}
