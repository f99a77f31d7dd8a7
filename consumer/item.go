package consumer

import (
	"cmp"
	"slices"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

// outcome is what became of an item. When an item's documents fare differently, the highest outcome counts.
type outcome int

const (
	unchanged outcome = iota // the indexes already had the item's documents
	written
	withheld  // the brake stopped a write
	failed    // a document could not be built, or the engine refused it
	contested // a newer batch has claimed the id and may yet fail, so the id must be read again
)

// item is one id of a batch, on its way from built documents to an outcome.
type item struct {
	id        int64
	mustWrite bool // the documents are sent even if the ledger says that the index has them
	repair    repair

	outcome         outcome
	sent            bool             // a write or a delete went to the engine, whatever the outcome
	ledgerKeys      []int32          // the indexes in which the claim is to be confirmed
	failure         error            // why the outcome is failed
	failedDocuments []string         // the _ids that failed; nil if the id failed as a whole
	unbuilt         []index.Document // in a salvage, the documents to copy from the serving index
}

func (it *item) note(o outcome) { it.outcome = max(it.outcome, o) }

func (it *item) fail(documentID string, cause error) {
	it.note(failed)
	it.failure = cause
	it.failedDocuments = append(it.failedDocuments, documentID)
}

func (it *item) hasFailed(documentID string) bool {
	return it.failedDocuments == nil || slices.Contains(it.failedDocuments, documentID)
}

// items are sorted by id.
type items []*item

// find returns nil if no item has the id.
func (all items) find(id int64) *item {
	at, found := slices.BinarySearchFunc(all, id, func(it *item, id int64) int { return cmp.Compare(it.id, id) })
	if !found {
		return nil
	}
	return all[at]
}

// idsWith returns the ids of the items that have one of the outcomes.
func (all items) idsWith(outcomes ...outcome) (ids []int64) {
	for _, it := range all {
		if slices.Contains(outcomes, it.outcome) {
			ids = append(ids, it.id)
		}
	}
	return ids
}

// documentSet is an item's documents in one store. The ledger and the brake judge a set as a whole.
type documentSet struct {
	item      *item
	alias     state.AliasKey
	documents []index.Document
	digests   []state.Digest // one for each document
	claims    []*state.Claim // one for each index that the set may still be written to
}

// isDue reports whether the set's i-th document must be sent to the index of a claim.
func (s *documentSet) isDue(i int, c *state.Claim) bool {
	return s.documents[i].Err == nil && (s.item.mustWrite || !c.Has(s.digests[i], s.documents[i].Body == nil))
}
