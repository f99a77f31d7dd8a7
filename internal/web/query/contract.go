package query

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strconv"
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
	inRange   map[string]*search.Fragment
	fragments []*search.Fragment // the values of inRange
	size      int                // about how much memory it takes
}

// smallestContract is the memory of a contract with no filter.
const smallestContract = 1 << 10

// noContract serves a store that has no default contract, and a scope until its contract is known.
var noContract = &contract{ContractDocument: transforms.ContractDocument{PriceGroup: transforms.OfferPriceGroup}}

func newContract(hit search.Hit) (*contract, error) {
	var read transforms.ContractDocument
	if err := json.Unmarshal(hit.Source, &read); err != nil {
		return nil, err
	}
	if read.Filter == nil {
		return &contract{ContractDocument: read, version: hit.Version, size: smallestContract + len(hit.Source)}, nil
	}
	// A decoded text keeps its whole source in memory, so all but the long lists of ids is decoded again by itself.
	included, excluded := read.Filter.Included, read.Filter.Excluded
	read.Filter.Included, read.Filter.Excluded = nil, nil
	rest, err := json.Marshal(read)
	if err != nil {
		return nil, err
	}
	const idSize = 8
	c := &contract{version: hit.Version, size: smallestContract + decodedSize*len(rest) + idSize*(len(included)+len(excluded))}
	if err := json.Unmarshal(rest, &c.ContractDocument); err != nil {
		return nil, err
	}
	c.Filter.Included, c.Filter.Excluded = included, excluded
	c.encodeFilter()
	return c, nil
}

func (c *contract) encodeFilter() {
	var lists []*search.Fragment
	share := func(ids transforms.IDList) any {
		encoded, _ := ids.MarshalJSON() // it never fails
		c.size += len(encoded)
		lists = append(lists, search.NewFragment(bytes.Clone(encoded)))
		return lists[len(lists)-1]
	}
	prefixes := []string{"", items + "."}
	c.inRange = map[string]*search.Fragment{}
	for i, query := range c.Filter.Queries(share, prefixes...) {
		encoded, _ := json.Marshal(query) // it holds only text and whole numbers
		c.size += len(encoded)
		c.fragments = append(c.fragments, search.NewFragment(encoded, lists...))
		c.inRange[prefixes[i]] = c.fragments[i]
	}
}

// hasEnded lets a call be refused as soon as the contract ends, before the indexer has removed its document.
func (c *contract) hasEnded(now time.Time) bool {
	end, err := time.Parse(time.RFC3339Nano, c.End)
	return err == nil && !now.Before(end)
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
			giveBack(ctx, decodedSize*len(result.Hits.Hits[0].Source))
		}
		return err
	}))
	if err == nil && found != nil {
		err = take(ctx, found.size) // the cache may have no room for it
	}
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

func (sc *scope) findContract(source any, use func(search.Result) error) question {
	return sc.question(index.Contract, object{"query": all(term("id.contract", sc.contract)), "size": 1, "version": true, "_source": source}, use)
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
