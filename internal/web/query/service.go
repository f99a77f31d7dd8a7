// Package query is the Query API, which answers a storefront from the indexes alone. openapi.yaml describes its calls.
//
//	server.go  observe.go             HTTP, metrics and traces
//	service.go  params.go  engine.go  what every call does: read its parameters, find its store, ask the engine
//	scope.go  contract*.go            which entries a shopper may see, and at which price
//	products.go  choices.go  facets.go  counts.go  a category's page or a search, with its facets
//	words.go  synonyms.go  text.go  respell.go     how typed text becomes a query
//	entry.go  details.go  categories.go  urls.go  suggestions.go  the other calls
//	standing.go                       for the console: why a search does not find a product
//	memory.go  allowance.go  call_sizes.go  connections.go  stream.go  packed.go  the limit on memory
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

// Service answers the Query API, with one method for each endpoint. It is safe for concurrent use.
type Service struct {
	engine *search.Client
	env    string
	// stores caches each store's documents by store id. An API call checks the cached copy in its first request to the engine, and
	// starts again if the store has changed.
	stores    sync.Map
	contracts contractCache
	callSizes callSizes
}

// New returns a Service for the indexes of an env.
func New(engine *search.Client, env string) *Service {
	return &Service{engine: engine, env: env, contracts: contractCache{byKey: map[contractKey]*contract{}}}
}

// A store is represented by its documents in the store index, one for each of its languages.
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

// inScope runs an API call, using the cached store and contract. If either is missing or outdated, it reads both afresh.
func inScope[T any](ctx context.Context, s *Service, asked askedScope, call func(*scope) (T, error)) (none T, _ error) {
	if cached, known := s.stores.Load(asked.store); known {
		sc, err := s.newScope(cached.(store), asked)
		if err == nil {
			sc.unconfirmed = cached.(store)
			if !sc.recallContract(ctx) {
				err = sc.readContract(ctx)
			}
		}
		// An error above may be due to an outdated cache. So do not return it, but read the store afresh below.
		if err == nil {
			if reply, err := call(sc); !errors.Is(err, errStoreChanged) {
				return reply, err
			}
		}
	}
	current, err := s.readStore(ctx, s.storeSearch(asked.store))
	if err != nil {
		return none, err
	}
	sc, err := s.newScope(current, asked)
	if err != nil {
		return none, err
	}
	s.stores.Store(asked.store, current)
	if err := sc.readContract(ctx); err != nil {
		return none, err
	}
	return call(sc)
}

func (s *Service) readStore(ctx context.Context, query search.Search) (store, error) {
	results, err := s.roundTrip(ctx, query)
	if err != nil {
		return nil, err
	}
	return sources[storeDocument](results[0])
}

func (s *Service) alias(kind event.Kind, store int64) string {
	return index.KeyOf(kind, store).Alias(s.env)
}

func (s *Service) storeSearch(id int64) search.Search {
	const maxLanguages = 1000 // far more than any store has
	body := object{"query": all(term("id.store", fmt.Sprint(id))), "size": maxLanguages, "sort": "id.language"}
	return search.Search{Alias: s.alias(index.Store, id), Body: body}
}

// ask sends the searches to the engine in one request. The first such request of an API call also rereads the
// store and contract, and fails with errStoreChanged if the cached copies are outdated.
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
	results, err := sc.service.roundTrip(ctx, searches...)
	if search.IsMissing(err) && sc.unconfirmed != nil {
		return errStoreChanged // an alias is missing, so the cached store may no longer be indexed
	}
	for i := 0; err == nil && i < len(results); i++ {
		err = questions[i].use(results[i])
	}
	return err
}

// askInTurn sends each search separately, so that only one reply is in memory at a time.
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

// Ready returns nil if the service can answer API calls, or an error that says why it cannot.
func (s *Service) Ready(ctx context.Context) error {
	stores, err := s.readStore(ctx, search.Search{Alias: s.alias(index.Store, 0), Body: object{"size": 1}})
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
