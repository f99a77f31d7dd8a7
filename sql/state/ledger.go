package state

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"tidelta/sql"
)

// Most reported changes leave most documents unchanged, and writing to the engine is the costliest step. So the ledger
// keeps, for each index and id, the highest ticket that has claimed the id, a digest of each document, and whether the
// documents are confirmed as searchable. A document whose digest is confirmed is not sent. These rules make that safe:
//
//   - A batch claims its ids before it sends or skips them, and a claim fails if a higher ticket has claimed the id.
//     Suppose a price changes from A to B and back. The batch that sees A again sends nothing, but its claim stops a slower
//     batch from writing B.
//   - If a claim fails, the batch reads the id again, unless the newer batch has confirmed its writes. Until then, the
//     newer batch may fail, and the `wait` command must not return before the documents are searchable.
//   - A batch confirms its writes only after it has refreshed the index and announced the writes on Kafka. So if the batch
//     crashes earlier, its retry does not skip the refresh or the announcement.
//   - Repairs, operators' commands and batches that are run again ignore the digests and always write. They fix damage that
//     the ledger cannot see.
//   - The table is unlogged, so a database crash empties it. After that, only tickets issued since the crash may claim.
//     Otherwise an old batch could win because a newer claim was erased. An empty ledger costs one extra write per document.
//   - An index gets a new LedgerKey when it is restored, brought back by a rollback or marked as stale. The new key discards
//     the old digests, because the index may now have documents that the ledger does not know about.
//   - Even if an id is skipped, its dependents are rebuilt. In the example above, they may have been built while the price was B.

// Digest is a hash of a document's _id and content.
type Digest [8]byte

// DigestOf hashes a document's _id and content. For an absent document, content is nil.
func DigestOf(documentID string, content []byte) (d Digest) {
	hash := xxhash.NewWithSeed(xxhash.Sum64String(documentID))
	_, _ = hash.Write(content) // writing to a hash never fails
	binary.BigEndian.PutUint64(d[:], hash.Sum64())
	return d
}

// ClaimOutcome says what a batch may do about one id in one index.
type ClaimOutcome int

const (
	// Lost means that a batch with a higher ticket is still writing the id, or that a crash emptied the ledger. The
	// losing batch must read the id from the database again.
	Lost ClaimOutcome = iota
	// Overtaken means that a batch with a higher ticket has made the id's documents searchable, so this batch sends nothing.
	Overtaken
	// Won means that the batch may write the id. It sends each document, unless the ledger shows that the index already has it.
	Won
)

// Claim is a batch's request to the ledger. It asks for the right to write (or skip) one id's documents in one index.
type Claim struct {
	Target  *Target
	ID      int64
	Digests []byte // the Digest of each document that the batch has built, concatenated

	Outcome ClaimOutcome
	// Unchanged is set if the index is known to have exactly these documents, so the batch need not send or Confirm them.
	Unchanged bool

	stored []byte // the digests of the documents that the index is known to have
	empty  bool   // the id was never written to the index
}

// Has reports whether the index is known to have the document with this digest.
// If `absent` is true, it reports whether the index is known to lack the document.
func (c *Claim) Has(digest Digest, absent bool) bool {
	if c.Unchanged || absent && c.empty {
		return true
	}
	for at := 0; at < len(c.stored); at += len(digest) {
		if bytes.HasPrefix(c.stored[at:], digest[:]) {
			return true
		}
	}
	return false
}

type ledgerRow struct {
	Key int32
	ID  int64
}

// MakeClaims records a batch's claims in one statement, and sets each Outcome. No two claims may share an index and id.
func MakeClaims(ctx context.Context, db *sql.DB, ticket int64, claims []*Claim) error {
	if len(claims) == 0 {
		return nil
	}
	open := make(map[ledgerRow]*Claim, len(claims))
	keys, ids, digests := make([]int32, len(claims)), make([]int64, len(claims)), make([][]byte, len(claims))
	for i, c := range claims {
		keys[i], ids[i], digests[i] = c.Target.LedgerKey, c.ID, c.Digests
		open[ledgerRow{keys[i], c.ID}] = c
	}
	var won []struct {
		Key        int32
		ID, Floor  int64
		Confirmed  bool
		Superseded []byte
	}
	reads := ledgerReads()
	sql.Collect(reads, &won, query("ledger/claim"), ticket, keys, ids, digests)
	if err := db.Run(ctx, reads); err != nil {
		return err
	}
	for _, row := range won {
		c := open[ledgerRow{row.Key, row.ID}]
		c.Outcome, c.Unchanged, c.stored = Won, row.Confirmed, row.Superseded
		// An id with no ledger row was never written, unless a database crash has emptied the ledger since the index was
		// created.
		c.empty = row.Superseded == nil && c.Target.EmptyAt > row.Floor
		delete(open, ledgerRow{row.Key, row.ID})
	}
	if len(open) == 0 {
		return nil
	}
	if len(won) == 0 {
		if err := db.Do(ctx, query("ledger/set_floor")); err != nil {
			return err
		}
	}
	return findOvertaken(ctx, db, ticket, open)
}

func ledgerReads() *sql.Reads {
	var reads sql.Reads
	sql.CollectValues(&reads, new([]bool), query("ledger/plan"))
	return &reads
}

func findOvertaken(ctx context.Context, db *sql.DB, ticket int64, lost map[ledgerRow]*Claim) error {
	var keys []int32
	var ids []int64
	for row := range lost {
		keys, ids = append(keys, row.Key), append(ids, row.ID)
	}
	var overtaken []ledgerRow
	reads := ledgerReads()
	sql.Collect(reads, &overtaken, query("ledger/overtaken"), ticket, keys, ids)
	err := db.Run(ctx, reads)
	for _, row := range overtaken {
		lost[row].Outcome = Overtaken
	}
	return err
}

// Written lists the ids that the batch with this Ticket has written. IDs is keyed by each index's LedgerKey.
type Written struct {
	Ticket int64
	IDs    map[int32][]int64
}

// Confirm records that written documents are searchable. It skips any id that a higher ticket has claimed meanwhile.
func Confirm(ctx context.Context, db *sql.DB, written Written) error {
	if len(written.IDs) == 0 {
		return nil
	}
	var batch sql.Batch
	batch.Add(query("ledger/plan"))
	for key, ids := range written.IDs {
		batch.Add(query("ledger/confirm"), written.Ticket, key, ids)
	}
	return db.Send(ctx, "ledger/confirm", &batch)
}

// PruneLedger removes the ledger's rows for indexes that consumers no longer write to.
func PruneLedger(ctx context.Context, db *sql.DB) error {
	const page = 20_000 // rows per DELETE; few enough to finish within the statement timeout
	for {
		if removed, err := db.Exec(ctx, query("ledger/prune"), page); err != nil || removed < page {
			return err
		}
	}
}
