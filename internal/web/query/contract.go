package query

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

// contract is a supported contract, as it was last read from the index.
type contract struct {
	transforms.ContractDocument
	version int64
	// inRange has the filter as a condition, by the prefix of its fields. It is encoded once, as it can be large.
	inRange map[string]json.RawMessage
	size    int // about how much memory it takes
}

// noContract serves a store that has no default contract, and a scope until its contract is known.
var noContract = &contract{ContractDocument: transforms.ContractDocument{PriceGroup: transforms.OfferPriceGroup}}

func newContract(hit search.Hit) (*contract, error) {
	c := &contract{version: hit.Version, inRange: map[string]json.RawMessage{}, size: 1024 + 2*len(hit.Source)}
	if err := json.Unmarshal(hit.Source, &c.ContractDocument); err != nil {
		return nil, err
	}
	c.encodeFilter()
	return c, nil
}

func (c *contract) encodeFilter() {
	for _, prefix := range []string{"", items + "."} {
		if c.Filter != nil {
			c.inRange[prefix], _ = json.Marshal(c.Filter.Query(prefix)) // it holds only text and whole numbers
			c.size += len(c.inRange[prefix])
		}
	}
}

// hasEnded lets a call be refused as soon as the contract ends, before the indexer has removed its document.
func (c *contract) hasEnded(now time.Time) bool {
	end, err := time.Parse(time.RFC3339Nano, c.End)
	return err == nil && !now.Before(end)
}

// contractCache spares a call the round trip for its contract. The call's first round trip checks the version.
type contractCache struct {
	mu    sync.Mutex
	byKey map[contractKey]*contract
	size  int
}

type contractKey struct {
	store    int64
	contract string
}

const contractCacheSize = 48 << 20

func (cc *contractCache) get(key contractKey) *contract {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	return cc.byKey[key]
}

// put empties the cache when it is full. A contract that is in use returns to it with its next call.
func (cc *contractCache) put(key contractKey, c *contract) {
	cc.mu.Lock()
	defer cc.mu.Unlock()
	if old := cc.byKey[key]; old != nil {
		cc.size -= old.size
	}
	if cc.size += c.size; cc.byKey == nil || cc.size > contractCacheSize {
		cc.byKey, cc.size = map[contractKey]*contract{}, c.size
	}
	cc.byKey[key] = c
}

func forbidden(message string) *Refusal {
	return &Refusal{http.StatusForbidden, "contractId " + message, "contractId"}
}

var errNoDefaultContract = errors.New("the store's default contract is not indexed yet")

// recallContract takes the scope's contract from the cache. It reports false if it is not there, or the caller may not use it.
func (sc *scope) recallContract(ctx context.Context) bool {
	if sc.contract == "" {
		return true
	}
	known := sc.service.contracts.get(contractKey{sc.store, sc.contract})
	if known == nil || !sc.underDefault && isAnonymous(ctx) || known.hasEnded(sc.now) {
		return false
	}
	sc.terms = known
	return true
}

// readContract reads the scope's contract from the index, and refuses the call unless its range is known.
// A caller without the token does not even learn whether the contract exists.
func (sc *scope) readContract(ctx context.Context) error {
	if sc.contract == "" {
		return nil
	}
	if !sc.underDefault && isAnonymous(ctx) {
		return forbidden("is not the store's default, so the call needs the header Authorization: Bearer with TIDELTA_QUERY_TOKEN")
	}
	var found *contract
	err := sc.ask(ctx, sc.findContract(object{"excludes": []string{"filter.query"}}, func(result search.Result) (err error) {
		if len(result.Hits.Hits) > 0 {
			found, err = newContract(result.Hits.Hits[0])
		}
		return err
	}))
	switch {
	case err != nil:
		return err
	case found == nil && sc.underDefault:
		return errNoDefaultContract
	case found == nil || found.hasEnded(sc.now):
		return forbidden(sc.contract + " is not in force in store " + strconv.FormatInt(sc.store, 10))
	case found.Unsupported != "":
		return forbidden(sc.contract + " has terms that cannot be evaluated: `tidelta status` says which")
	}
	sc.terms = found
	sc.service.contracts.put(contractKey{sc.store, sc.contract}, found)
	return nil
}

func (sc *scope) findContract(source any, take func(search.Result) error) question {
	return sc.question(index.Contract, object{"query": all(term("id.contract", sc.contract)), "size": 1, "version": true, "_source": source}, take)
}

// confirmContract returns a question that fails if the cached contract has changed in the index.
func (sc *scope) confirmContract() []question {
	if sc.terms == noContract {
		return nil
	}
	return []question{sc.findContract(false, func(result search.Result) error {
		if hits := result.Hits.Hits; len(hits) == 0 || hits[0].Version != sc.terms.version {
			return errStoreChanged
		}
		return nil
	})}
}
