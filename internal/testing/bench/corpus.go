package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"net/http"
	"slices"

	"github.com/goccy/go-json"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
)

// corpus is a copy of one index's documents. The benchmark loads it straight into a scratch index, to measure how fast the
// engine is without tidelta.
type corpus struct {
	engine      engine
	kind        event.Kind
	index       string
	mapping     json.RawMessage
	documents   []document
	connections int  // the number of parallel connections that loads documents fastest
	loaded      bool // whether the scratch index contains every document
}

// readCorpora returns a corpus for each serving index. The first corpus has the first store's products.
func (s *shop) readCorpora(ctx context.Context) ([]*corpus, error) {
	if s.corpora != nil {
		return s.corpora, nil
	}
	indexes, err := s.servingIndexes(ctx)
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(indexes, func(i servingIndex) bool { return i.Kind == index.Product })
	indexes[0], indexes[first] = indexes[first], indexes[0]
	for _, serving := range indexes {
		c, err := s.readCorpus(ctx, serving)
		if err != nil {
			return nil, err
		}
		s.corpora = append(s.corpora, c)
	}
	err = s.paused(ctx, func() error { return s.corpora[0].findConnections(ctx) })
	for _, c := range s.corpora {
		c.connections = s.corpora[0].connections
	}
	return s.corpora, err
}

func (s *shop) readCorpus(ctx context.Context, serving servingIndex) (_ *corpus, err error) {
	var reply map[string]struct{ Mappings json.RawMessage }
	if err := s.engine.call(ctx, http.MethodGet, "/"+serving.Name+"/_mapping", nil, &reply); err != nil {
		return nil, err
	}
	c := &corpus{engine: s.engine, kind: serving.Kind, index: "baseline-" + serving.Name, mapping: reply[serving.Name].Mappings}
	c.documents, err = s.engine.allDocuments(ctx, serving.Name)
	return c, err
}

func (c *corpus) findConnections(ctx context.Context) error {
	trial, best := indexRequests(c.documents[:len(c.documents)/8]), math.Inf(1)
	// Try each number twice, in mirrored order, so that the engine's warm-up favours none of them.
	for _, connections := range []int{8, 4, 3, 2, 2, 3, 4, 8} {
		took, err := c.timeLoad(ctx, connections, trial)
		if err != nil {
			return err
		}
		log.Printf("an eighth of the documents over %d connections: %.2f s", connections, took)
		if took < best {
			best, c.connections = took, connections
		}
	}
	return nil
}

// timeLoad creates an empty index with tidelta's settings and mapping, and returns the seconds that the engine takes to load
// the stages in order. Each stage is a list of bulk requests.
func (c *corpus) timeLoad(ctx context.Context, connections int, stages ...requests) (float64, error) {
	c.loaded = false
	if err := c.engine.DeleteIndex(ctx, c.index); err != nil {
		return 0, err
	}
	if err := c.engine.CreateIndex(ctx, c.index, index.Of(c.kind).Definition(), search.IndexOptions{}, search.Meta{}); err != nil {
		return 0, err
	}
	if err := c.engine.call(ctx, http.MethodPut, "/"+c.index+"/_mapping", c.mapping, nil); err != nil {
		return 0, err
	}
	return seconds(func() error {
		for _, stage := range stages {
			if err := c.engine.load(ctx, c.index, stage.bodies, connections); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *corpus) loadAll(ctx context.Context) (float64, error) {
	took, err := c.timeLoad(ctx, c.connections, indexRequests(c.documents))
	c.loaded = err == nil
	return took, err
}

func (c *corpus) String() string {
	size := 0
	for _, d := range c.documents {
		size += len(d.Source)
	}
	return fmt.Sprintf("%d product documents of %d bytes on average", len(c.documents), size/len(c.documents))
}

func indexRequests(documents []document) (bodies requests) {
	for _, d := range documents {
		bodies.add("index", d.ID, d.Source)
	}
	return bodies
}
