package consumer

import (
	"cmp"
	"slices"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

// An outcome says what happened to an item's documents. If the documents have different outcomes, the item gets the one
// that is listed last below.
type outcome int

const (
	unchanged outcome = iota // the indexes already had the item's documents
	written
	withheld // the brake stopped a write
	failed   // a document could not be built, or the engine refused it
	// The id must be read again, because a newer batch is writing it, and that batch may yet fail.
	contested
)

// An item tracks what happens to one id during a batch. It is unrelated to Commerce's catalog items.
type item struct {
	id        int64
	mustWrite bool // write the documents even if the ledger shows no change; see batch.mustWrite
	repair    repair

	outcome         outcome
	sent            bool    // a write or a delete was sent to the engine, even if it then failed
	ledgerKeys      []int32 // the ledger keys of the indexes in which this id's claim must be confirmed
	failure         error
	failedDocuments []string         // the _ids of the documents that failed; nil if they all failed
	unbuilt         []index.Document // documents that could not be built; carryOver copies them from the old index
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

// An items list is always sorted by id.
type items []*item

func (all items) find(id int64) *item {
	at, found := slices.BinarySearchFunc(all, id, func(it *item, id int64) int { return cmp.Compare(it.id, id) })
	if !found {
		return nil
	}
	return all[at]
}

func (all items) idsWith(outcomes ...outcome) (ids []int64) {
	for _, it := range all {
		if slices.Contains(outcomes, it.outcome) {
			ids = append(ids, it.id)
		}
	}
	return ids
}

// A documentSet has all the documents of one id in one store. The ledger and the brake treat the set as one unit.
type documentSet struct {
	item      *item
	alias     state.AliasKey
	documents []index.Document
	digests   []state.Digest // one for each document
	claims    []*state.Claim // one ledger claim for each index that the documents may be written to
}

func (s *documentSet) isDue(i int, c *state.Claim) bool {
	return s.documents[i].Err == nil && (s.item.mustWrite || !c.Has(s.digests[i], s.documents[i].Body == nil))
}
