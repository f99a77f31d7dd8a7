package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/goccy/go-json"

	"tidelta/internal/index"
	"tidelta/internal/search"
	"tidelta/transforms"
)

type contract struct {
	transforms.ContractDocument
	version   int64
	inRange   map[string]*search.Fragment // the catalog filter as an encoded query: one for entries (key ""), one for nested items
	fragments []*search.Fragment          // the same fragments as in inRange, as a list
	size      int                         // the estimated bytes of memory that the contract uses
}

const smallestContract = 1 << 10 // the fixed part of a cached contract's estimated memory, in bytes

// noContract is a placeholder for a store with no default contract, and for an API call that has not read its contract yet.
var noContract = &contract{ContractDocument: transforms.ContractDocument{PriceGroup: transforms.OfferPriceGroup}}

func newContract(hit search.Hit) (*contract, error) {
	var read transforms.ContractDocument
	if err := json.Unmarshal(hit.Source, &read); err != nil {
		return nil, err
	}
	if read.Filter == nil {
		return &contract{ContractDocument: read, version: hit.Version, size: smallestContract + len(hit.Source)}, nil
	}
	// A decoded string shares memory with the JSON that it came from. To keep that large JSON out of the cache, encode the
	// document without its long lists of ids, and decode it again.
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
		encoded, _ := ids.MarshalJSON() // a list of ids always encodes
		c.size += len(encoded)
		lists = append(lists, search.NewFragment(bytes.Clone(encoded)))
		return lists[len(lists)-1]
	}
	prefixes := []string{"", items + "."}
	c.inRange = map[string]*search.Fragment{}
	for i, query := range c.Filter.Queries(share, prefixes...) {
		encoded, _ := json.Marshal(query) // strings and integers always encode
		c.size += len(encoded)
		c.fragments = append(c.fragments, search.NewFragment(encoded, lists...))
		c.inRange[prefixes[i]] = c.fragments[i]
	}
}

// hasEnded lets the API refuse an expired contract at once, even before its document is deleted from the index.
func (c *contract) hasEnded(now time.Time) bool { return !isWithin(transforms.Period{End: c.End}, now) }

func forbidden(format string, args ...any) *Refusal {
	return &Refusal{http.StatusForbidden, "contractId " + fmt.Sprintf(format, args...), "contractId"}
}

var errNoDefaultContract = errors.New("the store's default contract is not indexed yet")

func (sc *scope) recallContract(ctx context.Context) bool {
	if sc.contractID == "" {
		return true
	}
	known := sc.service.contracts.get(contractKey{sc.store, sc.contractID})
	if known == nil || !sc.underDefault && isAnonymous(ctx) || known.hasEnded(sc.now) {
		return false
	}
	sc.contract = known
	return true
}

// readContract reads the API call's contract from the index, and refuses the call if the contract cannot be used. A caller
// without the API token may use only the default contract, and is not told whether any other contract exists.
func (sc *scope) readContract(ctx context.Context) error {
	if sc.contractID == "" {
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
		err = take(ctx, found.size) // charge the contract to this API call's memory, since it may not fit in the cache
	}
	switch {
	case err != nil:
		return err
	case found == nil && sc.underDefault:
		return errNoDefaultContract
	case found == nil || found.hasEnded(sc.now):
		return forbidden("%s is not in force in store %d", sc.contractID, sc.store)
	case found.Unsupported != "":
		return forbidden("%s has terms that cannot be evaluated: `tidelta status` says which", sc.contractID)
	}
	sc.contract = found
	sc.service.contracts.put(contractKey{sc.store, sc.contractID}, found)
	return nil
}

func (sc *scope) findContract(source any, use func(search.Result) error) question {
	return sc.question(index.Contract, object{"query": all(term("id.contract", sc.contractID)), "size": 1, "version": true, "_source": source}, use)
}

// confirmContract returns a search that fails with errStoreChanged if the cached contract is out of date.
func (sc *scope) confirmContract() []question {
	if sc.contract == noContract {
		return nil
	}
	return []question{sc.findContract(false, func(result search.Result) error {
		if hits := result.Hits.Hits; len(hits) == 0 || hits[0].Version != sc.contract.version {
			return errStoreChanged
		}
		return nil
	})}
}
