// Package query answers a storefront's calls from the indexes alone. openapi.yaml describes them.
//
//	server.go  observe.go  HTTP, metrics and traces
//	memory.go  allowance.go  call_sizes.go  connections.go  stream.go  packed.go
//	                       how the process stays within its memory
//	service.go  params.go  what every call does: read its parameters, find its store, ask the engine
//	scope.go               what a shopper may see, and at which price
//	contract*.go           the same for a buyer under a contract
//	listing.go  choices.go  facets.go  text.go  words.go  synonyms.go   a category's page, and search
//	entry.go  details.go  categories.go  urls.go  suggestions.go       the other calls
//	absence.go             for the console: why a listing lacks a product
package query

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"tidelta/internal/event"
	"tidelta/internal/index"
	"tidelta/internal/search"
)

// Service has a method for each call, which takes the call's parameters. It is safe for concurrent use.
type Service struct {
	engine *search.Client
	env    string
	// stores holds each store as it was last read, by id. A call starts from that copy, reads the store again
	// in its first round trip, and starts over if the two differ. So checking costs no extra round trip.
	stores    sync.Map
	contracts contractCache
	callSizes callSizes
}

// New returns a Service for the indexes of an env.
func New(engine *search.Client, env string) *Service { return &Service{engine: engine, env: env} }

// store is a store's documents, one for each of its languages.
type store []storeDocument

type storeDocument struct {
	ID struct {
		Language string `json:"language"`
	} `json:"id"`
	Default struct {
		Language string `json:"language"`
		Catalog  string `json:"catalog"`
		Contract string `json:"contract"`
		Currency string `json:"currency"`
	} `json:"default"`
	Supported struct {
		Catalog []string `json:"catalog"`
	} `json:"supported"`
	TextLanguages []string `json:"text_languages"`
}

var (
	errStoreChanged = errors.New("the store's settings or the contract have changed")
	errOldIndexes   = errors.New("the indexes are of an older format: `tidelta run` will rebuild them")
)

// answer runs a call within the scope that its parameters ask for, unless one of them is wrong.
func answer[T any](ctx context.Context, s *Service, p *params, call func(*scope) (T, error)) (reply T, err error) {
	asked := readScope(p)
	if p.err != nil {
		return reply, p.err
	}
	err = s.callSizes.measure(ctx, p.digest, func() error {
		reply, err = inScope(ctx, s, asked, call)
		return err
	})
	return reply, err
}

func inScope[T any](ctx context.Context, s *Service, asked askedScope, call func(*scope) (T, error)) (reply T, err error) {
	if last, known := s.stores.Load(asked.store); known {
		sc, err := s.newScope(last.(store), asked)
		if err == nil {
			if sc.unconfirmed = last.(store); !sc.recallContract(ctx) {
				err = sc.readContract(ctx)
			}
		}
		if err == nil { // a refusal may come from an outdated copy, so it is tried again below
			if reply, err := call(sc); !errors.Is(err, errStoreChanged) {
				return reply, err
			}
		}
	}
	results, err := s.roundTrip(ctx, []search.Search{s.storeSearch(asked.store)})
	if err != nil {
		return reply, err
	}
	current, err := sources[storeDocument](results[0])
	if err != nil {
		return reply, err
	}
	sc, err := s.newScope(current, asked)
	if err != nil {
		return reply, err
	}
	s.stores.Store(asked.store, store(current))
	if err := sc.readContract(ctx); err != nil {
		return reply, err
	}
	return call(sc)
}

func (s *Service) alias(kind event.Kind, store int64) string {
	return index.KeyOf(kind, store).Alias(s.env)
}

func (s *Service) storeSearch(id int64) search.Search {
	return search.Search{Alias: s.alias(index.Store, id), Body: object{
		"query": all(term("id.store", fmt.Sprint(id))), "size": 1000, "sort": "id.language",
	}}
}

// ask runs searches in one round trip, and gives each result to the function that came with its search.
// A call's first round trip also checks the cached store and contract, and fails with errStoreChanged if either has changed.
func (sc *scope) ask(ctx context.Context, questions ...question) error {
	if sc.unconfirmed != nil {
		questions = slices.Concat([]question{{sc.service.storeSearch(sc.store), sc.confirm}}, sc.confirmContract(), questions)
	}
	if len(questions) == 0 {
		return nil
	}
	searches := make([]search.Search, len(questions))
	for i, q := range questions {
		searches[i] = q.Search
	}
	results, err := sc.service.roundTrip(ctx, searches)
	if search.IsMissing(err) && sc.unconfirmed != nil {
		return errStoreChanged // a store that is no longer indexed has no aliases
	}
	for i := 0; err == nil && i < len(results); i++ {
		err = questions[i].take(results[i])
	}
	return err
}

// askInTurn gives each question a round trip of its own, so that only one reply is in memory at a time.
func (sc *scope) askInTurn(ctx context.Context, questions []question) error {
	for _, q := range questions {
		if err := sc.ask(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

func (sc *scope) confirm(result search.Result) error {
	current, err := sources[storeDocument](result)
	if err == nil && !reflect.DeepEqual(store(current), sc.unconfirmed) {
		return errStoreChanged
	}
	sc.unconfirmed = nil
	return err
}

// Ready returns why calls would fail, or nil.
func (s *Service) Ready(ctx context.Context) error {
	results, err := s.roundTrip(ctx, []search.Search{{Alias: s.alias(index.Store, 0), Body: object{"size": 1}}})
	if err != nil {
		return err
	}
	stores, err := sources[storeDocument](results[0])
	switch {
	case err != nil:
		return err
	case len(stores) == 0:
		return errors.New("no store is indexed")
	case len(stores[0].TextLanguages) == 0:
		return errOldIndexes
	}
	return nil
}
