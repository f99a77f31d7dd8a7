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
//   - A batch claims its ids before it sends or skips them, and never wins over a higher ticket. After an edit from A to B
//     and back, the batch that skips A must stop a slower batch from writing B.
//   - A batch that loses a claim reads the id again, unless the winner has confirmed. The winner may yet fail, and `wait`
//     must not return early.
//   - A batch confirms only after it has refreshed and announced its writes, so a crash repeats both.
//   - Redos, repairs and operators' commands write whatever the ledger says. They repair damage that it cannot see.
//   - The table is unlogged. After a crash has emptied it, only tickets above a new floor may claim, since an older batch
//     could win against a lost claim. An empty ledger only costs each document one more write.
//   - An index that is restored, rolled back to or stale gets a new LedgerKey, as it may have documents that the ledger missed.
//   - A skipped id's dependents are still rebuilt, since they may have been built from B although the id ends as A.

// Digest is a hash of a document's _id and content.
type Digest [8]byte

// DigestOf hashes an _id and its content, which is nil if the document is absent.
func DigestOf(documentID string, content []byte) (d Digest) {
	hash := xxhash.NewWithSeed(xxhash.Sum64String(documentID))
	_, _ = hash.Write(content) // writing to a hash never fails
	binary.BigEndian.PutUint64(d[:], hash.Sum64())
	return d
}

// ClaimOutcome says what a batch may do about one id in one index.
type ClaimOutcome int

const (
	// Lost means that a higher ticket is still writing the id, or that the ledger was emptied. The batch must read again.
	Lost ClaimOutcome = iota
	// Overtaken means that a higher ticket has made the id's documents searchable. The batch sends nothing.
	Overtaken
	// Won means that the batch sends each document that the index is not known to have.
	Won
)

// Claim is a batch's request to write or skip one id in one index.
type Claim struct {
	Target  *Target
	ID      int64
	Digests []byte // the Digest of each document that the batch has built, concatenated

	Outcome ClaimOutcome
	// Unchanged is set if the index already has all of Digests, so that nothing needs confirming.
	Unchanged bool

	stored []byte // the digests of the documents that the index is known to have
	empty  bool   // the id was never written to the index
}

// Has reports whether the index is known to match a built document. absent means that the document should not exist.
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

// MakeClaims makes the claims for a ticket in one statement, and sets their outcomes. Each index and id may occur only once.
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
		// A missing row proves that nothing was written only if the ledger has not been emptied since the index was made.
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

// Written is the ids that one ticket has written, by the LedgerKey of each index.
type Written struct {
	Ticket int64
	IDs    map[int32][]int64
}

// Confirm records that written documents are searchable. It skips the ids that a higher ticket has claimed since.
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

// PruneLedger removes the rows of indexes that are not written any more.
func PruneLedger(ctx context.Context, db *sql.DB) error {
	const page = 20_000 // rows in one statement, which must end within the statement timeout
	for {
		if removed, err := db.Exec(ctx, query("ledger/prune"), page); err != nil || removed < page {
			return err
		}
	}
}
