package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"net/http"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/search"
)

// corpus is a shop's product documents, for the baselines to write to an index of their own.
type corpus struct {
	engine      engine
	index       string
	mapping     json.RawMessage
	documents   []document
	connections int  // with which the engine loads fastest
	loaded      bool // the index holds every document
}

func (s *shop) readCorpus(ctx context.Context) (_ *corpus, err error) {
	if s.corpus != nil {
		return s.corpus, nil
	}
	c := &corpus{engine: s.engine, index: "baseline-" + s.name}
	var indexes map[string]struct{ Mappings json.RawMessage }
	if err := s.engine.call(ctx, http.MethodGet, "/"+s.products()+"/_mapping", nil, &indexes); err != nil {
		return nil, err
	}
	for _, index := range indexes {
		c.mapping = index.Mappings
	}
	if c.documents, err = s.engine.allDocuments(ctx, s.products()); err != nil {
		return nil, err
	}
	s.corpus = c
	return c, s.paused(ctx, func() error { return c.findConnections(ctx) })
}

func (c *corpus) findConnections(ctx context.Context) error {
	trial, best := indexRequests(c.documents[:len(c.documents)/8]), math.Inf(1)
	for _, connections := range []int{8, 4, 3, 2, 2, 3, 4, 8} { // there and back, so that warming up favours none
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

// timeLoad sends one stage after another to an empty index that is set up as tidelta sets up its own.
func (c *corpus) timeLoad(ctx context.Context, connections int, stages ...requests) (float64, error) {
	c.loaded = false
	if err := c.engine.DeleteIndex(ctx, c.index); err != nil {
		return 0, err
	}
	if err := c.engine.CreateIndex(ctx, c.index, index.Of(index.Product).Definition(), search.IndexOptions{}, search.Meta{}); err != nil {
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

// loadAll returns the seconds that the engine took for the whole corpus.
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
	return fmt.Sprintf("%d documents of %d bytes on average", len(c.documents), size/len(c.documents))
}

func indexRequests(documents []document) (bodies requests) {
	for _, d := range documents {
		bodies.add("index", d.ID, d.Source)
	}
	return bodies
}
