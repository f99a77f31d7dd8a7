package consumer

import (
	"cmp"
	"slices"

	"tidelta/internal/index"
	"tidelta/sql/state"
)

// outcome is what became of an item. If its documents have different outcomes, the highest counts.
type outcome int

const (
	unchanged outcome = iota // the indexes already had the item's documents
	written
	withheld  // the brake stopped a write
	failed    // a document could not be built, or the engine refused it
	contested // a newer batch is writing the id and may fail, so the id must be read again
)

// item tracks one id of a batch.
type item struct {
	id        int64
	mustWrite bool // see batch.mustWrite
	repair    repair

	outcome         outcome
	sent            bool    // a write or a delete went to the engine, whatever the outcome
	ledgerKeys      []int32 // the indexes whose ledger rows must be confirmed
	failure         error
	failedDocuments []string         // the _ids that failed; nil if the id failed as a whole
	unbuilt         []index.Document // the documents that carryOver copies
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

// documentSet is an item's documents in one store. The ledger and the brake judge a set as a whole.
type documentSet struct {
	item      *item
	alias     state.AliasKey
	documents []index.Document
	digests   []state.Digest // one for each document
	claims    []*state.Claim // one for each index that may get the documents
}

func (s *documentSet) isDue(i int, c *state.Claim) bool {
	return s.documents[i].Err == nil && (s.item.mustWrite || !c.Has(s.digests[i], s.documents[i].Body == nil))
}
